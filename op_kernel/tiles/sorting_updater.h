// Applies a chunk with no scalar loop. It sorts the hits by target, reduces each run of duplicates
// to one value, and then every target searches for its own value. So the scatter becomes gathers.
#pragma once

#include "../contract/tiles.h"
#include "../numerics/reductions.h"
#include "../numerics/word_codec.h"
#include "../primitives/buffers.h"
#include "../primitives/ramp.h"
#include "../primitives/sort.h"
#include "../primitives/word_ops.h"
#include "hit_finder.h"
#include "kernel_operator.h"
#include "tile.h"
#include "word_tile.h"

namespace ascend_scatter {

// Sorter is the first base, so that its buffers come first.
template <typename T>
class SortingUpdater : private Sorter, public WordTile<T> {
 public:
  SCATTER_INLINE SortingUpdater(const ScatterTask& task, const TileLayouts& layouts,
                                const SortingUpdaterBuffers& buffers)
      : Sorter(buffers.sort),
        WordTile<T>(task, buffers.words),
        reduction_(task.reduction),
        slice_slots_(WordsIn(buffers.ramp)),
        finder_(task, layouts, buffers.finder),
        scratch_(finder_.scratch()),
        ramp_(Allocate<int32_t>(buffers.ramp)),
        coarse_places_(Allocate<int32_t>(buffers.coarse_places)) {}

  SCATTER_INLINE void SetUp() const {
    finder_.SetUp();
    FillRamp(ramp_, slice_slots_, 1);
  }

  SCATTER_INLINE void Apply(const Chunk& chunk, const Interval& window) {
    const Words updates = this->UpdatesOf(chunk);
    const Hits hits = finder_.Find(chunk, window);
    if (hits.count == 0) return;
    WriteRecords(hits, updates);
    const SortArea& records = Sort(hits.count);
    Unzip(records, hits.count, 0, ramp_, scratch_.first);
    ApplySorted(Other(records), hits.count);
  }

 private:
  // `sorted` holds the keys and the values, each after one block of sentinels. The last value of
  // each run is kept, and then every target of the tile looks for its key among those.
  SCATTER_INLINE void ApplySorted(const SortArea& sorted, uint32_t count) const {
    const SortArea& distinct = Other(sorted);
    if (Combines(reduction_)) ScanRuns(sorted, count);
    Scale(scratch_.first, ramp_, kWordBytes, count);
    GatherWords(scratch_.second, sorted.keys, scratch_.first, kBlockBytes + kWordBytes, count);
    MarkKeys(scratch_.mask, sorted.keys[kBlockWords], AscendC::CMPMODE::GT, scratch_.second, count);
    Compact(distinct.payloads, sorted.payloads[kBlockWords], scratch_.mask, count);
    const DescendingKeys list = {
        distinct.keys, Compact(distinct.keys, sorted.keys[kBlockWords], scratch_.mask, count)};
    SearchCoarsely(list, sorted.keys);
    for (uint32_t first = 0; first < this->slots(); first += slice_slots_) {
      UpdateSlice(list, distinct.payloads, first, sorted);
    }
  }

  SCATTER_INLINE void WriteRecords(const Hits& hits, const Words& updates) const {
    constexpr uint32_t kSlotBits = 32 - kTargetSlotBits;
    const Words& keys = input().keys;
    PadLastGroup(hits.count);
    ShiftUp(keys, hits.words, kSlotBits, hits.count);
    ShiftDown(keys, keys, kSlotBits, hits.count);
    AscendC::Adds(keys, keys, int32_t{kKeyBias}, Signed(hits.count));
    ShiftDown(scratch_.first, hits.words, kTargetSlotBits, hits.count);
    Scale(scratch_.first, scratch_.first, kWordBytes, hits.count);
    GatherWords(input().payloads, updates, scratch_.first, 0, hits.count);
  }

  // Leaves each run's total in its last value. Every round doubles how far back a value reaches,
  // so a float sum is taken as a tree.
  SCATTER_INLINE void ScanRuns(const SortArea& sorted, uint32_t count) const {
    const Words& offsets = scratch_.first;
    const SortArea& earlier = Other(sorted);
    const Words values = sorted.payloads[kBlockWords];
    for (uint32_t distance = 1; distance < count; distance *= 2) {
      // A read from before the start gets a sentinel, which matches no key.
      Offset(offsets, ramp_, Signed(kBlockWords) - Signed(distance), count);
      AscendC::Maxs(offsets, offsets, 0, Signed(count));
      VectorBarrier();
      Scale(offsets, offsets, kWordBytes, count);
      GatherWords(earlier.keys, sorted.keys, offsets, 0, count);
      MarkEqual(scratch_.mask, earlier.keys, sorted.keys[kBlockWords], count);
      if (Compact(scratch_.second, earlier.keys, scratch_.mask, count) == 0) return;
      GatherWords(earlier.payloads, sorted.payloads, offsets, 0, count);
      WordCodec<T>::Combine(reduction_, earlier.payloads, earlier.payloads, values, count);
      ReplaceMarked(values, scratch_.mask, earlier.payloads, count);
    }
  }

  // Searches for the last target of each kCoarseStride. No key occurs twice, so the keys of the
  // other targets are fewer than kCoarseStride places further on.
  SCATTER_INLINE void SearchCoarsely(const DescendingKeys& list, const Words& targets) const {
    const uint32_t count = RoundUpTo(this->slots(), kCoarseStride) / kCoarseStride;
    AscendC::Duplicate(coarse_places_, 0, Signed(count));
    Scale(targets, ramp_, kCoarseStride, count);
    Offset(targets, targets, kKeyBias + Signed(kCoarseStride) - 1, count);
    FindLastAtLeast(coarse_places_, targets, count, list, list.count, scratch_);
  }

  SCATTER_INLINE void UpdateSlice(const DescendingKeys& list, const Words& values, uint32_t first,
                                  const SortArea& spare) const {
    const uint32_t count = Smaller(slice_slots_, this->slots() - first);
    const Words& targets = spare.keys;
    const Words& places = spare.payloads;
    const Words& found = scratch_.first;
    AscendC::Adds(targets, ramp_, kKeyBias + Signed(first), Signed(count));
    ShiftDown(found, ramp_, kCoarseStrideBits, count);
    Scale(found, found, kWordBytes, count);
    GatherWords(places, coarse_places_, found, first / kCoarseStride * kWordBytes, count);
    FindLastAtLeast(places, targets, count, list, kCoarseStride, scratch_);

    const Words slice = this->words()[first];
    AscendC::Gather(scratch_.second, list.keys, AsUnsigned(places), 0, count);
    GatherWords(found, values, places, 0, count);
    MarkEqual(scratch_.mask, scratch_.second, targets, count);
    if (Combines(reduction_)) {
      WordCodec<T>::Combine(reduction_, found, slice, found, count);
    }
    ReplaceMarked(slice, scratch_.mask, found, count);
  }

  Reduction reduction_;
  uint32_t slice_slots_;  // How many targets search at a time.
  HitFinder finder_;
  Scratch scratch_;
  Words ramp_;
  Words coarse_places_;
};

}  // namespace ascend_scatter
