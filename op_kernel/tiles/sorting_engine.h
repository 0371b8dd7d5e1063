// Applies a chunk with no scalar loop. It sorts the hits by target, reduces each run of duplicates
// to one value, and then has every target search for its own: a scatter turned into gathers.
#pragma once

#include <type_traits>

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../reducers.h"
#include "../sort.h"
#include "../word_codec.h"
#include "../word_ops.h"
#include "hit_finder.h"
#include "kernel_operator.h"
#include "tile.h"
#include "word_tile.h"

namespace ascend_scatter {

// Sorter is the first base, so that its buffers come first.
template <typename T>
class SortingEngine : private Sorter, public WordTile<T> {
 public:
  __aicore__ inline explicit SortingEngine(const ScatterTiling& tiling)
      : Sorter(tiling.tiles.record_bytes),
        WordTile<T>(tiling),
        reduction_(tiling.task.reduction),
        slice_slots_(tiling.tiles.word_bytes / kWordBytes),
        finder_(tiling),
        scratch_(finder_.scratch()),
        ramp_(Allocate<int32_t>(tiling.tiles.word_bytes)),
        coarse_places_(Allocate<int32_t>(tiling.tiles.coarse_bytes)) {}

  __aicore__ inline void SetUp() const {
    finder_.SetUp();
    FillRamp(ramp_, slice_slots_, 1);
  }

  __aicore__ inline void Apply(const Chunk& chunk, const Interval& window) {
    const Words updates = this->UpdatesOf(chunk);
    const Hits hits = finder_.Find(chunk, window);
    if (hits.count == 0) return;
    WritePairs(hits, updates);
    const SortArea& records = Sort(hits.count);
    Unzip(records, hits.count, 0, ramp_, scratch_.first);
    WithReducer(reduction_, *this, Other(records), hits.count);
  }

  // `sorted` holds the keys and values behind a guard block.
  template <typename Reducer>
  __aicore__ inline void Reduce(Reducer reducer, const SortArea& sorted, uint32_t count) const {
    const SortArea& distinct = Other(sorted);
    if constexpr (!std::is_same<Reducer, Overwrite>::value) ScanRuns(reducer, sorted, count);
    Scale(scratch_.first, ramp_, kWordBytes, count);
    GatherWords(scratch_.second, sorted.keys, scratch_.first, kBlockBytes + kWordBytes, count);
    MarkKeys(scratch_.mask, sorted.keys[kBlockWords], AscendC::CMPMODE::GT, scratch_.second, count);
    Compact(distinct.payloads, sorted.payloads[kBlockWords], scratch_.mask, count);
    const DescendingKeys list = {
        distinct.keys, Compact(distinct.keys, sorted.keys[kBlockWords], scratch_.mask, count)};
    SearchCoarsely(list, sorted.keys);
    for (uint32_t first = 0; first < this->slots(); first += slice_slots_) {
      UpdateSlice(reducer, list, distinct.payloads, first, sorted);
    }
  }

 private:
  __aicore__ inline void WritePairs(const Hits& hits, const Words& updates) const {
    constexpr uint32_t kSlotBits = 32 - kHitOffsetBits;
    const Words& keys = input().keys;
    BlankLastGroup(hits.count);
    ShiftUp(keys, hits.words, kSlotBits, hits.count);
    ShiftDown(keys, keys, kSlotBits, hits.count);
    AscendC::Adds(keys, keys, int32_t{kKeyBias}, Signed(hits.count));
    ShiftDown(scratch_.first, hits.words, kHitOffsetBits, hits.count);
    Scale(scratch_.first, scratch_.first, kWordBytes, hits.count);
    GatherWords(input().payloads, updates, scratch_.first, 0, hits.count);
  }

  // Leaves each run's total in its last value. Every round doubles how far back a value reaches,
  // so a float sum is taken as a tree.
  template <typename Reducer>
  __aicore__ inline void ScanRuns(Reducer reducer, const SortArea& sorted, uint32_t count) const {
    const Words& offsets = scratch_.first;
    const SortArea& earlier = Other(sorted);
    const Words values = sorted.payloads[kBlockWords];
    for (uint32_t distance = 1; distance < count; distance *= 2) {
      // What lies before the start is the guard, which matches no key.
      Offset(offsets, ramp_, Signed(kBlockWords) - Signed(distance), count);
      AscendC::Maxs(offsets, offsets, 0, Signed(count));
      VectorBarrier();
      Scale(offsets, offsets, kWordBytes, count);
      GatherWords(earlier.keys, sorted.keys, offsets, 0, count);
      MarkEqual(scratch_.mask, earlier.keys, sorted.keys[kBlockWords], count);
      if (Compact(scratch_.second, earlier.keys, scratch_.mask, count) == 0) return;
      GatherWords(earlier.payloads, sorted.payloads, offsets, 0, count);
      WordCodec<T>::Combine(reducer, earlier.payloads, earlier.payloads, values, count);
      ReplaceMarked(values, scratch_.mask, earlier.payloads, count);
    }
  }

  // Places the highest target of each stride. Keys are distinct, so the others lie close behind it.
  __aicore__ inline void SearchCoarsely(const DescendingKeys& list, const Words& targets) const {
    const uint32_t count = RoundUpTo(this->slots(), kCoarseStride) / kCoarseStride;
    AscendC::Duplicate(coarse_places_, 0, Signed(count));
    Scale(targets, ramp_, kCoarseStride, count);
    Offset(targets, targets, kKeyBias + Signed(kCoarseStride) - 1, count);
    FindLastAtLeast(coarse_places_, targets, count, list, list.count, scratch_);
  }

  template <typename Reducer>
  __aicore__ inline void UpdateSlice(Reducer reducer, const DescendingKeys& list,
                                     const Words& values, uint32_t first,
                                     const SortArea& spare) const {
    constexpr uint32_t kCoarseBits = 4;
    static_assert(1U << kCoarseBits == kCoarseStride);
    const uint32_t count = Smaller(slice_slots_, this->slots() - first);
    const Words& targets = spare.keys;
    const Words& places = spare.payloads;
    const Words& found = scratch_.first;
    AscendC::Adds(targets, ramp_, kKeyBias + Signed(first), Signed(count));
    ShiftDown(found, ramp_, kCoarseBits, count);
    Scale(found, found, kWordBytes, count);
    GatherWords(places, coarse_places_, found, first / kCoarseStride * kWordBytes, count);
    FindLastAtLeast(places, targets, count, list, kCoarseStride, scratch_);

    const Words slice = this->words()[first];
    AscendC::Gather(scratch_.second, list.keys, AsUnsigned(places), 0, count);
    GatherWords(found, values, places, 0, count);
    MarkEqual(scratch_.mask, scratch_.second, targets, count);
    if constexpr (!std::is_same<Reducer, Overwrite>::value) {
      WordCodec<T>::Combine(reducer, found, slice, found, count);
    }
    ReplaceMarked(slice, scratch_.mask, found, count);
  }

  Reduction reduction_;
  uint32_t slice_slots_;
  HitFinder finder_;
  Scratch scratch_;
  Words ramp_;
  Words coarse_places_;
};

}  // namespace ascend_scatter
