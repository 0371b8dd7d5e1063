// Collects the updates whose rows lie in a window, and sorts them by row with the sort unit.
#pragma once

#include "../contract/rows.h"
#include "../primitives/buffers.h"
#include "../primitives/indices.h"
#include "../primitives/sort.h"
#include "../primitives/sync.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"
#include "runs.h"

namespace ascend_scatter {

// Indices that may become hits, and the position of each along the axis.
struct Candidates {
  Words rows;
  Words positions;
  uint32_t count;
  int32_t first_position;  // Is added to each position.
  const Bytes* owned;      // A mask, or null if the core owns them all.
};

class HitList {
 public:
  SCATTER_INLINE explicit HitList(const HitListBuffers& buffers)
      : capacity_(WordsIn(buffers.ramp)),
        sorter_(buffers.sort),
        ramp_(Allocate<int32_t>(buffers.ramp)),
        scratch_({Allocate<int32_t>(buffers.scratch), sorter_.Other(sorter_.input()).first(),
                  Allocate<uint8_t>(buffers.mask)}) {}

  SCATTER_INLINE void SetUp() const { FillRamp(ramp_, capacity_, 1); }

  SCATTER_INLINE const Words& ramp() const { return ramp_; }
  // Others may use these between Reset and Group, but Append overwrites them.
  SCATTER_INLINE const Scratch& scratch() const { return scratch_; }
  SCATTER_INLINE bool IsMostlyEmpty() const { return used_ < capacity_ / 4; }

  SCATTER_INLINE void Reset(const Interval& window) {
    window_ = window;
    used_ = count_ = 0;
    Order<HardEvent::S_V>();
  }

  // Takes the candidates that lie in the window. If they do not fit, it takes none and returns
  // false. An empty list has room for any chunk.
  SCATTER_INLINE bool Append(const Candidates& candidates) {
    const uint32_t found = candidates.count == 0 ? 0 : FindSlots(candidates);
    if (found == 0) return true;
    if (used_ + found > capacity_) return false;
    const Words keys = sorter_.input().first()[used_];
    const Words positions = sorter_.input().second()[used_];
    // The next hits must start on a block, and the sort takes whole repeats. So padding follows.
    const uint32_t whole_blocks = found / kBlockWords * kBlockWords;
    AscendC::Duplicate(keys[whole_blocks], 0, Signed(kSortRepeat));
    AscendC::Duplicate(positions[whole_blocks], 0, Signed(kSortRepeat));
    Scale(scratch_.first, scratch_.first, kWordBytes, found);
    AscendC::Gather(keys, candidates.rows, AsUnsigned(scratch_.first), 0, found);
    GatherWords(positions, candidates.positions, scratch_.first, 0, found);
    AscendC::Adds(positions, positions, candidates.first_position, Signed(found));
    // Keys sort in descending order, and a transfer can only join rows that ascend.
    Scale(keys, keys, UINT32_MAX, found);
    Offset(keys, keys, Signed(RowOfKeyZero()), found);
    count_ += found;
    used_ += RoundUpTo(found, kBlockWords);
    return true;
  }

  // The sort is stable, so each row's hits stay in index order. Without `keeps_all`, each row keeps
  // only its last hit. The runs are valid until Reset.
  SCATTER_INLINE Runs SortIntoRuns(bool keeps_all) const {
    if (count_ == 0) return {};
    const PairArea& records = sorter_.Sort(used_);
    const PairArea& arrays = sorter_.Other(records);
    const Words& offsets = scratch_.first;
    // The last hit is compared with this padding.
    AscendC::Duplicate(records.first()[used_ * kRecordWords], 0, Signed(kBlockWords));
    Scale(offsets, ramp_, kRecordWords * kWordBytes, count_);
    AscendC::Gather(arrays.first(), records.first(), AsUnsigned(offsets), 0, count_);
    GatherWords(arrays.second(), records.first(), offsets, kRecordWords * kWordBytes, count_);
    MarkKeys(scratch_.mask, arrays.first(), AscendC::CMPMODE::NE, arrays.second(), count_);
    if (!keeps_all) {
      const uint32_t runs = Compact(arrays.first(), offsets, scratch_.mask, count_);
      AscendC::Gather(arrays.second(), records.first(), AsUnsigned(arrays.first()), kWordBytes,
                      runs);
      GatherWords(scratch_.first, records.first(), arrays.first(), 0, runs);
      Order<HardEvent::V_S>();
      return {arrays.second(), runs, scratch_.first, {}, runs, RowOfKeyZero()};
    }
    GatherWords(arrays.second(), records.first(), offsets, kWordBytes, count_);
    const uint32_t runs = Compact(records.first(), arrays.first(), scratch_.mask, count_);
    Compact(records.second(), ramp_, scratch_.mask, count_);
    return {arrays.second(), count_, records.first(), records.second(), runs, RowOfKeyZero()};
  }

  // The same with no sort, for the hits of one Append whose rows ascend.
  SCATTER_INLINE Runs CutIntoRuns() const {
    if (count_ == 0) return {};
    const PairArea& hits = sorter_.input();
    const PairArea& arrays = sorter_.Other(hits);
    Scale(scratch_.first, ramp_, kWordBytes, count_);
    GatherWords(arrays.first(), hits.first(), scratch_.first, kWordBytes, count_);
    MarkKeys(scratch_.mask, hits.first(), AscendC::CMPMODE::NE, arrays.first(), count_);
    StartCompact(arrays.first(), hits.first(), scratch_.mask, count_);
    const uint32_t runs = Compact(arrays.second(), ramp_, scratch_.mask, count_);
    return {hits.second(), count_, arrays.first(), arrays.second(), runs, RowOfKeyZero()};
  }

 private:
  // The sort unit compares floats, and positive normal floats order as their bits do. So a key is
  // an integer plus this bias. Key 0 is padding, which sorts last.
  static constexpr int32_t kKeyBias = 1 << 24;

  SCATTER_INLINE uint32_t RowOfKeyZero() const {
    return static_cast<uint32_t>(window_.last) + kKeyBias;
  }

  // Leaves the slots of the hits in the first scratch array.
  SCATTER_INLINE uint32_t FindSlots(const Candidates& candidates) const {
    MarkInRange(scratch_.mask, scratch_.first, candidates.rows, window_, candidates.count);
    if (candidates.owned != nullptr) {
      const LocalTensor<uint16_t> bits = scratch_.mask.ReinterpretCast<uint16_t>();
      AscendC::And(bits, bits, candidates.owned->ReinterpretCast<uint16_t>(),
                   Signed((candidates.count + 15) / 16));
      VectorBarrier();
    }
    return Compact(scratch_.first, ramp_, scratch_.mask, candidates.count);
  }

  uint32_t capacity_;
  Sorter sorter_;
  Words ramp_;
  Scratch scratch_;
  Interval window_ = {0, 0};
  uint32_t used_ = 0;  // Hits and padding.
  uint32_t count_ = 0;
};

}  // namespace ascend_scatter
