// Collects the updates whose rows a core owns, and groups them by row with the sort unit.
#pragma once

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../index_filter.h"
#include "../sort.h"
#include "../sync.h"
#include "../word_ops.h"
#include "kernel_operator.h"

namespace ascend_scatter {

struct RowHit {
  int32_t row;
  int32_t position;
};

struct Candidates {
  Words rows;
  Words positions;
  uint32_t count;
};

class HitList {
 public:
  __aicore__ inline explicit HitList(const ScatterRows& rows)
      : rows_(rows),
        sorter_(rows.record_bytes),
        slot_offsets_(Allocate<int32_t>(rows.owners > 1 ? rows.word_bytes : 0)),
        owned_rows_(Allocate<int32_t>(rows.owners > 1 ? rows.word_bytes : 0)),
        scratch_({Allocate<int32_t>(rows.word_bytes), Allocate<int32_t>(rows.word_bytes),
                  Allocate<uint8_t>(rows.mask_bytes)}) {}

  __aicore__ inline void SetUp() const {
    if (rows_.owners > 1) FillRamp(slot_offsets_, rows_.word_bytes / kWordBytes, kWordBytes);
  }

  // Free except from KeepOwned to Append.
  __aicore__ inline const Scratch& scratch() const { return scratch_; }
  __aicore__ inline uint32_t count() const { return count_; }

  __aicore__ inline void Reset(const Interval& window) {
    window_ = window;
    used_ = 0;
    count_ = 0;
    Order<HardEvent::S_V>();
  }

  // Rows are dealt out by a multiplicative hash, so that neighbours, as in a KV cache, spread over
  // the cores. An owner has one interval of the hash values.
  __aicore__ inline Candidates KeepOwned(const Candidates& all, int64_t owner) const {
    constexpr uint32_t kGoldenRatio = 0x9E3779B9;
    constexpr int64_t kHashes = int64_t{1} << 32U;
    if (rows_.owners == 1) return all;
    const Interval hashes = {
        static_cast<int32_t>(INT32_MIN + kHashes * owner / rows_.owners),
        static_cast<int32_t>(INT32_MIN + kHashes * (owner + 1) / rows_.owners - 1)};
    Scale(scratch_.first, all.rows, kGoldenRatio, all.count);
    MarkInRange(scratch_.mask, scratch_.second, scratch_.first, hashes, all.count);
    const uint32_t count = Compact(scratch_.first, slot_offsets_, scratch_.mask, all.count);
    if (count != 0) {
      AscendC::Gather(owned_rows_, all.rows, AsUnsigned(scratch_.first), 0, count);
      GatherWords(scratch_.second, all.positions, scratch_.first, 0, count);
    }
    return {owned_rows_, scratch_.second, count};
  }

  __aicore__ inline bool MakeRoomFor(uint32_t count) {
    const uint32_t limit = rows_.hit_capacity - RoundUpTo(count, kBlockWords);
    // Survives (count_ + rows_.hit_capacity / 8 <= limit true): it only skips a poor bargain.
    if (used_ > limit && count_ + rows_.hit_capacity / 8 <= limit) DropBlanks();
    return used_ <= limit;
  }

  // Takes the candidates that lie in the window.
  __aicore__ inline void Append(const Candidates& candidates, int32_t first_position) {
    if (candidates.count == 0) return;
    const Words& words = scratch_.first;
    MarkInRange(scratch_.mask, words, candidates.rows, window_, candidates.count);
    AscendC::Adds(words, words, kKeyBias - window_.first, Signed(candidates.count));
    Offset(scratch_.second, candidates.positions, first_position, candidates.count);
    const uint32_t found = Compact(keys()[used_], words, scratch_.mask, candidates.count);
    // Survives (found == 0 false): it only saves a compaction.
    if (found == 0) return;
    Compact(positions()[used_], scratch_.second, scratch_.mask, candidates.count);
    count_ += found;
    PadToBlock(used_ + found);
  }

  // The sort is stable, so each row's hits stay in index order. Afterwards only At and Reset work.
  __aicore__ inline void Sort() {
    if (const uint32_t blanks = RoundUpTo(used_, kSortGroup) - used_; blanks != 0) {
      AscendC::Duplicate(keys()[used_], 0, Signed(blanks));
      Fill(positions()[used_], 0, blanks);
    }
    sorted_ = sorter_.Sort(used_).keys;
    Order<HardEvent::V_S>();
  }

  __aicore__ inline RowHit At(uint32_t number) const {
    return {sorted_.GetValue(number * kRecordWords) - kKeyBias + window_.first,
            sorted_.GetValue(number * kRecordWords + 1)};
  }

 private:
  __aicore__ inline const Words& keys() const { return sorter_.input().keys; }
  __aicore__ inline const Words& positions() const { return sorter_.input().payloads; }

  // Compaction must start on a block, and leaves the rest of its last one undefined.
  __aicore__ inline void PadToBlock(uint32_t filled) {
    used_ = RoundUpTo(filled, kBlockWords);
    if (used_ == filled) return;
    Order<HardEvent::V_S>();
    for (uint32_t i = filled; i < used_; ++i) {
      keys().SetValue(i, 0);
      positions().SetValue(i, 0);
    }
    Order<HardEvent::S_V>();
  }

  // Where each chunk has only a hit or two, blanks would otherwise fill most of the list.
  __aicore__ inline void DropBlanks() {
    MarkAgainst(scratch_.mask, AsFloats(keys()), AscendC::CMPMODE::GT, 0.0F, used_);
    VectorBarrier();
    Repack(keys());
    Repack(positions());
    PadToBlock(count_);
  }

  __aicore__ inline void Repack(const Words& words) const {
    Compact(sorter_.spare().keys, words, scratch_.mask, used_);
    Offset(words, sorter_.spare().keys, 0, count_);
  }

  const ScatterRows& rows_;
  Sorter sorter_;
  Words slot_offsets_;
  Words owned_rows_;
  Scratch scratch_;
  Words sorted_;
  Interval window_ = {0, 0};
  uint32_t used_ = 0;
  uint32_t count_ = 0;
};

}  // namespace ascend_scatter
