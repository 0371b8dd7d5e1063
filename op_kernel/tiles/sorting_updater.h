// Applies a chunk by sorting it and reducing each run to one record. Where records are dense, every
// target then fetches its own. Where they are few, the scalar unit only stores their results.
#pragma once

#include "../contract/tiles.h"
#include "../primitives/buffers.h"
#include "../primitives/word_ops.h"
#include "chunk_records.h"
#include "kernel_operator.h"
#include "record_finder.h"
#include "scalar_loops.h"
#include "tile.h"
#include "value_tile.h"

namespace ascend_scatter {

template <typename T, ChunkForm kForm = ChunkForm::kOperands>
class SortingUpdater {
 public:
  static constexpr bool kFindsPositions = sizeof(T) <= kWordBytes;

  SCATTER_INLINE SortingUpdater(const ScatterTask& task, const TileLayouts& layouts,
                                const SortingUpdaterBuffers& buffers)
      : layouts_(layouts),
        target_length_(task.target_length),
        records_(task, task.reduction, layouts, buffers.records),
        steps_(records_.steps()),
        tile_(task, buffers.words),
        finder_(buffers.finder, records_.offsets()) {}

  SCATTER_INLINE void SetUp() const { records_.SetUp(); }

  SCATTER_INLINE void Begin(const Chunk& chunk, const Interval& window) {
    if constexpr (kForm == ChunkForm::kRecords) return records_.Merge(chunk);
    const uint32_t first_slot = static_cast<uint32_t>(window.first) * AxisPitch(layouts_.targets);
    records_.Sort(chunk, window, SlotKeys{static_cast<uint32_t>(kFirstKey) - first_slot},
                  window.last - window.first + 1 < target_length_);
  }

  SCATTER_INLINE void Prepare() { reduced_ = records_.Reduce(true); }

  SCATTER_INLINE void Open(const Bytes& elements, uint32_t slots) {
    tile_.Open(elements, slots, records_.pair_area());
  }
  SCATTER_INLINE void Close() const { tile_.Close(records_.input(), records_.scratch().mask); }

  SCATTER_INLINE Bytes positions() const {
    return tile_.results().high.template ReinterpretCast<uint8_t>();
  }

  SCATTER_INLINE void Apply(const Chunk& /*chunk*/, const Interval& window) const {
    const Records& records = reduced_;
    const uint32_t slots = tile_.slots();
    const uint32_t stores = (steps_.paired() ? 2 : 1) * (tile_.has_own_totals() ? 2 : 1);
    if (records.count == 0) return;
    if (records.count == slots) {
      finder_.MarkAll(slots);
      return Update(0, slots, records.values, records.pair_scratch);
    }
    if constexpr (kForm == ChunkForm::kRecords)
      Offset(records.keys, records.keys, kFirstKey - window.first, records.count);
    if (records.count * stores < kFewStores + slots / kSlotsPerStore) return StoreResults(records);
    finder_.MarkTargets(records, slots);
    for (uint32_t first = 0; first < slots; first += records_.input().length) {
      UpdateSlice(records, first, PieceLength(slots, first, records_.input().length));
    }
  }

 private:
  SCATTER_INLINE void StoreResults(const Records& records) const {
    const uint32_t count = records.count;
    const Words& slots = records.keys;
    Offset(slots, slots, -kFirstKey, count);
    if (steps_.combines()) {
      Scale(records.spare, slots, kWordBytes, count);
      steps_.Gather(records.spare_values, tile_.totals(), records.spare, 0, count);
      steps_.Combine(records.values, records.spare_values, records.values, records.pair_scratch,
                     count);
    }
    Order<HardEvent::V_S>();
    StoreValues(tile_.totals(), records);
    if (tile_.has_own_totals()) StoreValues(tile_.results(), records);
    Order<HardEvent::S_V>();
  }

  SCATTER_INLINE void StoreValues(const Values& targets, const Records& records) const {
    StoreInSlots(targets.low, records.keys, records.values.low, records.count);
    if (steps_.paired())
      StoreInSlots(targets.high, records.keys, records.values.high, records.count);
  }

  SCATTER_INLINE void UpdateSlice(const Records& records, uint32_t first, uint32_t count) const {
    Turns places = {records.spare, records.spare_values.low};
    finder_.FindPlaces(places, first, count);
    const Values found = {places.other, records.spare_values.high};
    steps_.Gather(found, records.values, places.current, 0, count);
    Update(first, count, found, records.pair_scratch);
  }

  // Overwrites `found`, which has a value for each target.
  SCATTER_INLINE void Update(uint32_t first, uint32_t count, const Values& found,
                             const Scratch& pair_scratch) const {
    const Values totals = tile_.totals().From(first);
    if (steps_.combines()) steps_.Combine(found, totals, found, pair_scratch, count);
    steps_.Replace(totals, finder_.MaskFrom(first), found, count);
    if (tile_.has_own_totals())
      steps_.Replace(tile_.results().From(first), finder_.MaskFrom(first), found, count);
  }

  const TileLayouts& layouts_;
  int32_t target_length_;
  ChunkRecords<T, kForm> records_;
  const ValueSteps<T>& steps_;
  ValueTile<T> tile_;
  RecordFinder finder_;
  Records reduced_ = {};
};

}  // namespace ascend_scatter
