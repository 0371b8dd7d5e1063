// Collects the updates whose rows lie in a window, and sorts them by row with the sort unit.
#pragma once

#include "../contract/rows.h"
#include "../primitives/buffers.h"
#include "../primitives/indices.h"
#include "../primitives/pairs.h"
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
  Words weights = {};
  bool in_pairs = false;  // Each position is followed by its weight, in the same buffer.
};

// Which hits a writer needs. Among the last kind, a negative position names a total.
enum class Wanted : uint8_t { kLastOfEachRun, kAll, kAllAndTotals };

class HitList {
 public:
  SCATTER_INLINE explicit HitList(const HitListBuffers& buffers)
      : capacity_(WordsIn(buffers.ramp)),
        sorter_(buffers.sort),
        ramp_(Allocate<int32_t>(buffers.ramp)),
        scratch_({Allocate<int32_t>(buffers.scratch), sorter_.Other(sorter_.input()).first(),
                  Allocate<uint8_t>(buffers.mask)}),
        has_weights_(buffers.pairs.blocks != 0) {
    if (!has_weights_) return;
    pairs_.low = Allocate<int32_t>(buffers.pairs);
    pairs_.high = pairs_.low[capacity_];
  }

  SCATTER_INLINE void SetUp() const { FillRamp(ramp_, capacity_, 1); }

  SCATTER_INLINE const Words& ramp() const { return ramp_; }
  // Others may use these between Reset and SortIntoRuns, but Append overwrites them.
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
    AscendC::Duplicate(keys[whole_blocks], int32_t{kPaddingKey}, Signed(kSortRepeat));
    AscendC::Duplicate(positions[whole_blocks], 0, Signed(kSortRepeat));
    Scale(scratch_.first, scratch_.first, kWordBytes, found);
    AscendC::Gather(keys, candidates.rows, AsUnsigned(scratch_.first), 0, found);
    if (has_weights_) {
      KeepPairs(candidates, found);
      AscendC::Adds(positions, ramp_, Signed(used_), Signed(found));
    } else {
      GatherWords(positions, candidates.positions, scratch_.first, 0, found);
      AscendC::Adds(positions, positions, candidates.first_position, Signed(found));
    }
    Offset(keys, keys, KeyOfRowZero(), found);
    count_ += found;
    used_ += RoundUpTo(found, kBlockWords);
    return true;
  }

  // The sort is stable, so each row's hits stay in index order. The runs are valid until Reset.
  SCATTER_INLINE Runs SortIntoRuns(Wanted wanted) const {
    if (count_ == 0) return {};
    const PairArea& records = sorter_.Sort(used_);
    const PairArea& arrays = sorter_.Other(records);
    const Words& offsets = scratch_.first;
    // The last hit is compared with this padding.
    AscendC::Duplicate(records.first()[used_ * kRecordWords], int32_t{kPaddingKey},
                       Signed(kBlockWords));
    Scale(offsets, ramp_, kRecordWords * kWordBytes, count_);
    AscendC::Gather(arrays.first(), records.first(), AsUnsigned(offsets), 0, count_);
    GatherWords(arrays.second(), records.first(), offsets, kRecordWords * kWordBytes, count_);
    MarkKeys(scratch_.mask, arrays.first(), AscendC::CMPMODE::NE, arrays.second(), count_);
    if (wanted == Wanted::kLastOfEachRun) return KeepMarked(records, arrays);
    GatherWords(arrays.second(), records.first(), offsets, kWordBytes, count_);
    return CutAtMarks(arrays, records, wanted);
  }

  // The same with no sort, for the hits of one Append whose rows ascend.
  SCATTER_INLINE Runs CutIntoRuns(Wanted wanted) const {
    if (count_ == 0) return {};
    const PairArea& hits = sorter_.input();
    const PairArea& arrays = sorter_.Other(hits);
    Scale(scratch_.first, ramp_, kWordBytes, count_);
    GatherWords(arrays.first(), hits.first(), scratch_.first, kWordBytes, count_);
    MarkKeys(scratch_.mask, hits.first(), AscendC::CMPMODE::NE, arrays.first(), count_);
    return CutAtMarks(hits, arrays, wanted);
  }

 private:
  // It may wrap.
  SCATTER_INLINE int32_t KeyOfRowZero() const {
    return Signed(static_cast<uint32_t>(kFirstKey) - static_cast<uint32_t>(window_.first));
  }

  SCATTER_INLINE void KeysToRows(const Words& keys, uint32_t count) const {
    AscendC::Adds(keys, keys, Signed(0U - static_cast<uint32_t>(KeyOfRowZero())), Signed(count));
  }

  // The sort moves only one word with each key. That word then says where the hit's pair is.
  SCATTER_INLINE void KeepPairs(const Candidates& candidates, uint32_t found) const {
    const Words& offsets = scratch_.first;
    const Pairs kept = pairs_.From(used_);
    if (candidates.in_pairs) {
      VectorBarrier();
      Scale(offsets, offsets, 2, found);
    }
    AscendC::Gather(kept.low, candidates.positions, AsUnsigned(offsets), 0, found);
    GatherWords(kept.high, candidates.weights, offsets, candidates.in_pairs ? kWordBytes : 0,
                found);
  }

  // Replaces each place by the position there, and returns the weights in the same order.
  SCATTER_INLINE const Words& FollowPlaces(const Words& places) const {
    Scale(scratch_.first, places, kWordBytes, count_);
    GatherWords(places, pairs_.low, scratch_.first, 0, count_);
    GatherWords(pairs_.low, pairs_.high, scratch_.first, 0, count_);
    return pairs_.low;
  }

  // The first scratch array has the offset of each record.
  SCATTER_INLINE Runs KeepMarked(const PairArea& records, const PairArea& arrays) const {
    const Words& rows = scratch_.first;
    const uint32_t runs = Compact(arrays.first(), scratch_.first, scratch_.mask, count_);
    AscendC::Gather(arrays.second(), records.first(), AsUnsigned(arrays.first()), kWordBytes, runs);
    GatherWords(rows, records.first(), arrays.first(), 0, runs);
    KeysToRows(rows, runs);
    Order<HardEvent::V_S>();
    return {arrays.second(), runs, rows, {}, runs};
  }

  // `hits` has their keys and their positions. The last hit of each run is marked.
  SCATTER_INLINE Runs CutAtMarks(const PairArea& hits, const PairArea& arrays,
                                 Wanted wanted) const {
    StartCompact(arrays.first(), hits.first(), scratch_.mask, count_);
    const uint32_t count = Compact(scratch_.first, ramp_, scratch_.mask, count_);
    KeysToRows(arrays.first(), count);
    Runs runs = {hits.second(), count_, arrays.first(),
                 PackLasts(arrays.second(), scratch_.first, count), count};
    if (has_weights_) {
      runs.weights = FollowPlaces(runs.positions);
      Order<HardEvent::V_S>();
    }
    if (wanted == Wanted::kAllAndTotals) SetTotalsApart(runs, hits.first());
    return runs;
  }

  // A total takes the place of update 0. So the loop that loads updates needs no test for totals.
  SCATTER_INLINE void SetTotalsApart(Runs& runs, const Words& spare) const {
    AscendC::Maxs(scratch_.first, runs.positions, 0, Signed(count_));
    AscendC::Mins(spare, runs.positions, -1, Signed(count_));
    VectorBarrier();
    MarkEqual(scratch_.mask, spare, runs.positions, count_);
    runs.totals = {spare, Compact(spare, ramp_, scratch_.mask, count_), runs.positions};
    runs.positions = scratch_.first;
  }

  // Leaves the slots of the hits in the first scratch array.
  SCATTER_INLINE uint32_t FindSlots(const Candidates& candidates) const {
    MarkInShortRange(scratch_.mask, scratch_.first, candidates.rows, window_, candidates.count);
    if (candidates.owned != nullptr)
      KeepMarksOf(scratch_.mask, *candidates.owned, candidates.count);
    return Compact(scratch_.first, ramp_, scratch_.mask, candidates.count);
  }

  uint32_t capacity_;
  Sorter sorter_;
  Words ramp_;
  Scratch scratch_;
  bool has_weights_;
  Pairs pairs_;  // The position and the weight of each hit, in the order of Append.
  Interval window_ = {0, 0};
  uint32_t used_ = 0;  // Hits and padding.
  uint32_t count_ = 0;
};

}  // namespace ascend_scatter
