// Collects the updates whose rows a core owns, and groups them by row with the sort unit.
#pragma once

#include "../../buffers.h"
#include "../../contract/tiling.h"
#include "../../index_filter.h"
#include "../../sync.h"
#include "kernel_operator.h"

namespace ascend_scatter {

struct RowHit {
  int32_t row;
  int32_t position;
};

// Rows are dealt out by a multiplicative hash, so that neighbours, as in a KV cache, spread over
// the cores. An owner has one interval of the hash values.
__aicore__ inline Interval HashesOf(int64_t owner, int64_t owners) {
  constexpr int64_t kHashes = int64_t{1} << 32U;
  return {static_cast<int32_t>(INT32_MIN + kHashes * owner / owners),
          static_cast<int32_t>(INT32_MIN + kHashes * (owner + 1) / owners - 1)};
}

class HitList {
 public:
  // Constructed before any other buffer, since Sort32 wants 256-byte alignment.
  __aicore__ inline explicit HitList(const ScatterTiling& tiling)
      : rows_(tiling.rows),
        index_bytes_(tiling.task.index_bytes),
        keys_(Allocate<int32_t>(rows_.record_bytes)),
        positions_(keys_[rows_.hit_capacity]),
        spare_(Allocate<float>(rows_.record_bytes)),
        slot_positions_(Allocate<int32_t>(rows_.word_bytes)),
        clamped_(Allocate<int32_t>(rows_.word_bytes)),
        hashes_(Allocate<int32_t>(rows_.word_bytes)),
        scratch_(Allocate<int32_t>(rows_.word_bytes)),
        mask_(Allocate<uint8_t>(rows_.mask_bytes)),
        owned_mask_(Allocate<uint8_t>(rows_.mask_bytes)) {
    BuildSlotPositions();
  }

  __aicore__ inline uint32_t count() const { return count_; }

  __aicore__ inline bool MakeRoomFor(uint32_t slots) {
    const uint32_t limit = rows_.hit_capacity - RoundUpTo(slots, kBlockWords);
    if (used_ > limit && RoundUpTo(count_, kBlockWords) + slots / 2 <= limit) DropBlanks();
    return used_ <= limit;
  }

  __aicore__ inline void Reset(const Interval& window) {
    window_ = window;
    used_ = 0;
    count_ = 0;
    Order<HardEvent::S_V>();
  }

  __aicore__ inline void Append(const Bytes& raw_indices, uint32_t slots, int32_t first_position,
                                const Interval& owned_hashes) {
    MarkInRange(mask_, clamped_, NarrowIndices(scratch_, raw_indices, index_bytes_, slots), window_,
                slots);
    if (rows_.owners > 1) KeepOwned(owned_hashes, slots);
    AscendC::Adds(clamped_, clamped_, kKeyBias - window_.first, Signed(slots));
    AscendC::Adds(scratch_, slot_positions_, first_position, Signed(slots));
    VectorBarrier();
    const uint32_t found = Compact(keys_[used_], clamped_, mask_, slots);
    if (found == 0) return;
    Compact(positions_[used_], scratch_, mask_, slots);
    count_ += found;
    PadWithBlanks(used_ + found, kBlockWords);
  }

  // The sort is stable, so each row's hits stay in index order. Afterwards only At and Reset work.
  __aicore__ inline void Sort() {
    PadWithBlanks(used_, kSortGroup);
    LocalTensor<float> from = spare_;
    LocalTensor<float> to = keys_.ReinterpretCast<float>();
    AscendC::Sort32(from, to, positions_.ReinterpretCast<uint32_t>(), Signed(used_ / kSortGroup));
    for (uint32_t length = kSortGroup; length < used_; length *= kMergeWays) {
      VectorBarrier();
      for (uint32_t first = 0; first < used_; first += kMergeWays * length) {
        Merge(to[first * kRecordWords], from[first * kRecordWords], length, used_ - first);
      }
      const LocalTensor<float> merged = to;
      to = from;
      from = merged;
    }
    sorted_ = from.ReinterpretCast<int32_t>();
    Order<HardEvent::V_S>();
  }

  __aicore__ inline RowHit At(uint32_t number) const {
    return {sorted_.GetValue(number * kRecordWords) - kKeyBias + window_.first,
            sorted_.GetValue(number * kRecordWords + 1)};
  }

 private:
  static constexpr uint32_t kSortGroup = 32;
  static constexpr uint32_t kMergeWays = 4;
  static constexpr uint32_t kRecordWords = 2;
  // Scores are floats. Positive ones order as their bits do, and with this bias every row of a
  // window is a normal float above the blank key, 0.
  static constexpr int32_t kKeyBias = 1 << 29;
  // 2^32 over the golden ratio.
  static constexpr int32_t kHashFactor = -1640531527;

  // A strided index takes a whole block of slots.
  __aicore__ inline void BuildSlotPositions() const {
    const uint32_t slots = rows_.indices.bytes / index_bytes_;
    FillRamp(slot_positions_, slots, 1);
    uint32_t shift = 0;
    while ((1U << shift) < rows_.indices.axis_pitch) ++shift;
    const LocalTensor<uint32_t> positions = slot_positions_.ReinterpretCast<uint32_t>();
    AscendC::ShiftRight(positions, positions, shift, Signed(slots));
    VectorBarrier();
  }

  __aicore__ inline void KeepOwned(const Interval& owned_hashes, uint32_t slots) const {
    constexpr uint32_t kMaskBits = 16;
    AscendC::Muls(hashes_, clamped_, int32_t{kHashFactor}, Signed(slots));
    VectorBarrier();
    MarkInRange(owned_mask_, scratch_, hashes_, owned_hashes, slots);
    const LocalTensor<uint16_t> mask = mask_.ReinterpretCast<uint16_t>();
    AscendC::And(mask, mask, owned_mask_.ReinterpretCast<uint16_t>(),
                 Signed(RoundUpTo(slots, kMaskBits) / kMaskBits));
  }

  // Compaction must start on a block, and Sort32 takes whole groups. Blanks sort last.
  __aicore__ inline void PadWithBlanks(uint32_t filled, uint32_t multiple) {
    used_ = RoundUpTo(filled, multiple);
    if (used_ == filled) return;
    Order<HardEvent::V_S>();
    for (uint32_t i = filled; i < used_; ++i) {
      keys_.SetValue(i, 0);
      positions_.SetValue(i, 0);
    }
    Order<HardEvent::S_V>();
  }

  // Where each chunk has only a hit or two, blanks would otherwise fill most of the list.
  __aicore__ inline void DropBlanks() {
    AscendC::CompareScalar(mask_, keys_.ReinterpretCast<float>(), 0.0F, AscendC::CMPMODE::GT,
                           RoundUpTo(used_, kCompareLanes));
    VectorBarrier();
    Repack(keys_);
    Repack(positions_);
    PadWithBlanks(count_, kBlockWords);
  }

  __aicore__ inline void Repack(const Words& words) const {
    const Words packed = spare_.ReinterpretCast<int32_t>();
    Compact(packed, words, mask_, used_);
    AscendC::DataCopy(words, packed, RoundUpTo(count_, kBlockWords));
    VectorBarrier();
  }

  // Merges up to four sorted lists of `length` records, out of the `available` that follow.
  __aicore__ static inline void Merge(const LocalTensor<float>& to, const LocalTensor<float>& from,
                                      uint32_t length, uint32_t available) {
    if (available <= length) {
      AscendC::DataCopy(to, from, available * kRecordWords);
      return;
    }
    uint16_t lengths[kMergeWays] = {};
    uint32_t starts[kMergeWays] = {};
    uint32_t lists = 0;
    for (; lists < kMergeWays && lists * length < available; ++lists) {
      lengths[lists] = static_cast<uint16_t>(Smaller(length, available - lists * length));
      starts[lists] = lists * length * kRecordWords;
    }
    const AscendC::MrgSortSrcList<float> sources(from, from[starts[1]], from[starts[2]],
                                                 from[starts[3]]);
    const auto valid_bits = static_cast<uint16_t>((1U << lists) - 1);
    AscendC::MrgSort(to, sources, AscendC::MrgSort4Info(lengths, false, valid_bits, 1));
  }

  const ScatterRows& rows_;
  uint32_t index_bytes_;
  Words keys_;
  Words positions_;
  LocalTensor<float> spare_;
  Words slot_positions_;
  Words clamped_;
  Words hashes_;
  Words scratch_;
  Bytes mask_;
  Bytes owned_mask_;
  Words sorted_;
  Interval window_ = {0, 0};
  uint32_t used_ = 0;
  uint32_t count_ = 0;
};

}  // namespace ascend_scatter
