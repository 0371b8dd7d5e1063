// Collects the updates whose rows a core owns, and groups them by row with the sort unit.
#pragma once

#include "../contract/rows.h"
#include "../primitives/buffers.h"
#include "../primitives/indices.h"
#include "../primitives/ramp.h"
#include "../primitives/sort.h"
#include "../primitives/sync.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"

namespace ascend_scatter {

struct RowHit {
  int32_t row;
  int32_t position;
};

// Indices that may become hits, and the position of each along the axis.
struct Candidates {
  Words rows;
  Words positions;
  uint32_t count;
};

class HitList {
 public:
  SCATTER_INLINE HitList(uint32_t owners, const HitListBuffers& buffers)
      : owners_(owners),
        capacity_(WordsIn(buffers.sort.input) / kRecordWords),
        sorter_(buffers.sort),
        slot_offsets_(Allocate<int32_t>(buffers.slot_offsets)),
        owned_rows_(Allocate<int32_t>(buffers.owned_rows)),
        scratch_(AllocateScratch(buffers.scratch)) {}

  SCATTER_INLINE void SetUp(const IndexChunk& chunk) const {
    if (owners_ > 1) FillRamp(slot_offsets_, chunk.slots, kWordBytes);
  }

  // Others may use these, except between KeepOwned and Append.
  SCATTER_INLINE const Scratch& scratch() const { return scratch_; }
  SCATTER_INLINE uint32_t capacity() const { return capacity_; }
  SCATTER_INLINE uint32_t count() const { return count_; }

  SCATTER_INLINE void Reset(const Interval& window) {
    window_ = window;
    used_ = 0;
    count_ = 0;
    Order<HardEvent::S_V>();
  }

  // Each row belongs to one owner, which is a core. A multiplicative hash decides which, so that
  // neighbouring rows, as in a KV cache, spread over the cores. An owner has one interval of
  // hashes.
  SCATTER_INLINE Candidates KeepOwned(const Candidates& all, int64_t owner) const {
    constexpr uint32_t kGoldenRatio = 0x9E3779B9;
    constexpr int64_t kHashes = int64_t{1} << 32U;
    if (owners_ == 1) return all;
    const Interval hashes = {static_cast<int32_t>(INT32_MIN + kHashes * owner / owners_),
                             static_cast<int32_t>(INT32_MIN + kHashes * (owner + 1) / owners_ - 1)};
    Scale(scratch_.first, all.rows, kGoldenRatio, all.count);
    MarkInRange(scratch_.mask, scratch_.second, scratch_.first, hashes, all.count);
    const uint32_t count = Compact(scratch_.first, slot_offsets_, scratch_.mask, all.count);
    if (count != 0) {
      AscendC::Gather(owned_rows_, all.rows, AsUnsigned(scratch_.first), 0, count);
      GatherWords(scratch_.second, all.positions, scratch_.first, 0, count);
    }
    return {owned_rows_, scratch_.second, count};
  }

  SCATTER_INLINE bool MakeRoomFor(uint32_t count) {
    const uint32_t limit = capacity_ - RoundUpTo(count, kBlockWords);
    if (used_ > limit && count_ + capacity_ / 8 <= limit) DropPadding();
    return used_ <= limit;
  }

  // Takes the candidates that lie in the window.
  SCATTER_INLINE void Append(const Candidates& candidates, int32_t first_position) {
    if (candidates.count == 0) return;
    const Words& words = scratch_.first;
    MarkInRange(scratch_.mask, words, candidates.rows, window_, candidates.count);
    AscendC::Adds(words, words, kKeyBias - window_.first, Signed(candidates.count));
    Offset(scratch_.second, candidates.positions, first_position, candidates.count);
    const uint32_t found = Compact(keys()[used_], words, scratch_.mask, candidates.count);
    if (found == 0) return;
    Compact(positions()[used_], scratch_.second, scratch_.mask, candidates.count);
    count_ += found;
    PadToBlock(used_ + found);
  }

  // The sort is stable, so each row's hits stay in index order. Afterwards hits can only be read,
  // until Reset.
  SCATTER_INLINE void Sort() {
    if (const uint32_t padding = RoundUpTo(used_, kSortGroup) - used_; padding != 0) {
      AscendC::Duplicate(keys()[used_], 0, Signed(padding));
      Fill(positions()[used_], 0, padding);
    }
    sorted_ = sorter_.Sort(used_).keys.ReinterpretCast<uint64_t>();
    Order<HardEvent::V_S>();
  }

  SCATTER_INLINE RowHit At(uint32_t number) const {
    const uint64_t record = sorted_.GetValue(number);
    return {static_cast<int32_t>(record) - kKeyBias + window_.first,
            static_cast<int32_t>(record >> 32U)};
  }

  // Moves on in steps that double, for as long as they stay within the hit's row.
  SCATTER_INLINE void SkipWithinRun(uint32_t& number, RowHit& hit) const {
    for (uint32_t step = 2; number + step < count_; step *= 2) {
      const RowHit later = At(number + step);
      if (later.row != hit.row) return;
      number += step;
      hit = later;
    }
  }

 private:
  SCATTER_INLINE const Words& keys() const { return sorter_.input().keys; }
  SCATTER_INLINE const Words& positions() const { return sorter_.input().payloads; }

  // Compaction must start on a block, and leaves the rest of its last one undefined.
  SCATTER_NOINLINE void PadToBlock(uint32_t filled) {
    used_ = RoundUpTo(filled, kBlockWords);
    if (used_ == filled) return;
    Order<HardEvent::V_S>();
    for (uint32_t i = filled; i < used_; ++i) {
      keys().SetValue(i, 0);
      positions().SetValue(i, 0);
    }
    Order<HardEvent::S_V>();
  }

  // Where each chunk has only a hit or two, padding would otherwise fill most of the list.
  SCATTER_INLINE void DropPadding() {
    MarkAgainst(scratch_.mask, AsFloats(keys()), AscendC::CMPMODE::GT, 0.0F, used_);
    VectorBarrier();
    Repack(keys());
    Repack(positions());
    PadToBlock(count_);
  }

  SCATTER_INLINE void Repack(const Words& words) const {
    Compact(sorter_.spare().keys, words, scratch_.mask, used_);
    Offset(words, sorter_.spare().keys, 0, count_);
  }

  uint32_t owners_;
  uint32_t capacity_;
  Sorter sorter_;
  Words slot_offsets_;
  Words owned_rows_;
  Scratch scratch_;
  LocalTensor<uint64_t> sorted_;  // One load reads both words of a record.
  Interval window_ = {0, 0};
  uint32_t used_ = 0;  // Hits and padding.
  uint32_t count_ = 0;
};

}  // namespace ascend_scatter
