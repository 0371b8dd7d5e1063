// Applies a chunk by sorting its hits and reducing each run to one record. Where records are dense,
// every target then searches for its own, so the scatter becomes gathers. Where they are few, the
// scalar unit only stores their results.
#pragma once

#include "../contract/tiles.h"
#include "../primitives/buffers.h"
#include "../primitives/sort.h"
#include "../primitives/word_ops.h"
#include "../runs/run_reducer.h"
#include "hit_finder.h"
#include "kernel_operator.h"
#include "scalar_loops.h"
#include "tile.h"
#include "value_tile.h"

namespace ascend_scatter {

// What the updates of a chunk are: the caller's elements, or the values of an earlier launch.
enum class UpdateForm : uint8_t { kElements, kValues };

template <typename T, UpdateForm kForm = UpdateForm::kElements>
class SortingUpdater {
 public:
  // Pipe S waits for a count after pipe V has last read a chunk. So the next load need not wait for
  // the search that follows.
  static constexpr HardEvent kRelease = HardEvent::S_MTE2;
  static constexpr bool kComparesPadding = WordTile<T>::kComparesPadding;

  SCATTER_INLINE SortingUpdater(const ScatterTask& task, const TileLayouts& layouts,
                                const SortingUpdaterBuffers& buffers)
      : runs_(task.reduction, buffers.runs),
        steps_(runs_.steps()),
        ramp_(runs_.tools().ramp),
        scratch_(runs_.tools().scratch),
        tile_(task, buffers.words, runs_.tools()),
        finder_(task, layouts, scratch_, buffers.slot_bases),
        coarse_places_(Allocate<int32_t>(buffers.coarse_places)) {}

  SCATTER_INLINE void SetUp() const {
    finder_.SetUp();
    runs_.SetUp();
  }

  SCATTER_INLINE void Open(const Bytes& elements, uint32_t slots) { tile_.Open(elements, slots); }
  SCATTER_INLINE void Close() const { tile_.Close(); }

  SCATTER_INLINE void Apply(const Chunk& chunk, const Interval& window) const {
    const UpdateWords updates =
        kForm == UpdateForm::kValues
            ? UpdateWords{chunk.updates.ReinterpretCast<int32_t>(), steps_.paired()}
            : UpdateWords{tile_.UpdatesOf(chunk), ValueSteps<T>::kIsInt64};
    const Hits hits = finder_.Find(chunk, window);
    if (hits.count == 0) return;
    WriteKeys(hits);
    const Records records = runs_.Reduce(hits.count, updates, true);
    const uint32_t stores = (steps_.paired() ? 2 : 1) * (tile_.has_own_totals() ? 2 : 1);
    if (records.count * stores * kSearchesPerStore < tile_.slots()) return StoreResults(records);
    SearchCoarsely(records);
    for (uint32_t first = 0; first < tile_.slots(); first += runs_.tools().length) {
      UpdateSlice(records, first);
    }
  }

 private:
  SCATTER_INLINE void WriteKeys(const Hits& hits) const {
    constexpr uint32_t kSlotBits = 32 - kTargetSlotBits;
    const SortArea& input = runs_.InputFor(hits.count);
    ShiftUp(input.keys, hits.words, kSlotBits, hits.count);
    ShiftDown(input.keys, input.keys, kSlotBits, hits.count);
    AscendC::Adds(input.keys, input.keys, int32_t{kKeyBias}, Signed(hits.count));
    ShiftDown(input.payloads, hits.words, kTargetSlotBits, hits.count);
  }

  SCATTER_INLINE void StoreResults(const Records& records) const {
    const uint32_t count = records.count;
    const Words slots = records.keys();
    Offset(slots, slots, -kKeyBias, count);
    if (steps_.combines()) {
      const Values old = {scratch_.first, scratch_.second};
      Scale(records.spare, slots, kWordBytes, count);
      steps_.Gather(old, tile_.totals(), records.spare, 0, count);
      steps_.Combine(records.values, old, records.values, records.spare_scratch, count);
    }
    const Words& hits = records.spare;
    ShiftUp(hits, ramp_, kTargetSlotBits, count);
    AscendC::Add(hits, hits, slots, Signed(count));
    Order<HardEvent::V_S>();
    StoreValues(tile_.totals(), hits, records);
    if (tile_.has_own_totals()) StoreValues(tile_.results(), hits, records);
    Order<HardEvent::S_V>();
  }

  SCATTER_INLINE void StoreValues(const Values& targets, const Words& hits,
                                  const Records& records) const {
    const Overwriting<int32_t> low = {targets.low};
    const Overwriting<int32_t> high = {targets.high};
    LandInOrder(low, hits, records.values.low, 0, 1, records.count);
    if (steps_.paired()) LandInOrder(high, hits, records.values.high, 0, 1, records.count);
  }

  // Searches for the last target of each kCoarseStride. No key occurs twice, so the keys of the
  // other targets are fewer than kCoarseStride places further on.
  SCATTER_INLINE void SearchCoarsely(const Records& records) const {
    const uint32_t count = RoundUpTo(tile_.slots(), kCoarseStride) / kCoarseStride;
    const Words& targets = records.spare;
    AscendC::Duplicate(coarse_places_, 0, Signed(count));
    Scale(targets, ramp_, kCoarseStride, count);
    Offset(targets, targets, kKeyBias + Signed(kCoarseStride) - 1, count);
    FindLastAtLeast(coarse_places_, targets, count, {records.keys(), records.count}, records.count,
                    scratch_);
  }

  SCATTER_INLINE void UpdateSlice(const Records& records, uint32_t first) const {
    const uint32_t count = PieceLength(tile_.slots(), first, runs_.tools().length);
    const Words& targets = records.spare_scratch.first;
    const Words& places = records.spare;
    AscendC::Adds(targets, ramp_, kKeyBias + Signed(first), Signed(count));
    ShiftDown(scratch_.first, ramp_, kCoarseStrideBits, count);
    Scale(scratch_.first, scratch_.first, kWordBytes, count);
    GatherWords(places, coarse_places_, scratch_.first, first / kCoarseStride * kWordBytes, count);
    FindLastAtLeast(places, targets, count, {records.keys(), records.count}, kCoarseStride,
                    scratch_);
    GatherWords(scratch_.second, records.keys(), places, 0, count);
    MarkEqual(scratch_.mask, scratch_.second, targets, count);

    const Values found = {scratch_.first, scratch_.second};
    const Values totals = tile_.totals().From(first);
    steps_.Gather(found, records.values, places, 0, count);
    if (steps_.combines()) steps_.Combine(found, totals, found, records.spare_scratch, count);
    steps_.Replace(totals, scratch_.mask, found, count);
    if (tile_.has_own_totals())
      steps_.Replace(tile_.results().From(first), scratch_.mask, found, count);
  }

  RunReducer<T> runs_;
  const ValueSteps<T>& steps_;
  const Words& ramp_;
  const Scratch& scratch_;
  ValueTile<T> tile_;
  HitFinder finder_;
  Words coarse_places_;
};

}  // namespace ascend_scatter
