// Turns a chunk of indices into its hits: the updates that land in the tile.
#pragma once

#include "../contract/tiles.h"
#include "../primitives/buffers.h"
#include "../primitives/indices.h"
#include "../primitives/layout.h"
#include "../primitives/slot_table.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"
#include "tile.h"

namespace ascend_scatter {

// Within each lane, hits keep the order of their indices.
struct Hits {
  Words words;
  uint32_t count;
  // If every index of the chunk is a hit, then position p of lane l is hit number
  // l * lane_step + p * position_step.
  Piece chunk;
  uint32_t lane_step;
  uint32_t position_step;
};

SCATTER_INLINE uint32_t TargetSlot(int32_t hit) {
  return static_cast<uint32_t>(hit) & (kMaxTileSlots - 1);
}

SCATTER_INLINE uint32_t UpdateSlot(int32_t hit) {
  return static_cast<uint32_t>(hit) >> kTargetSlotBits;
}

class HitFinder {
 public:
  // The hits end in the second array of `scratch`.
  SCATTER_INLINE HitFinder(const ScatterTask& task, const TileLayouts& layouts,
                           const Scratch& scratch, UbBuffer slot_bases)
      : task_(task),
        layouts_(layouts),
        scratch_(scratch),
        slot_bases_(Allocate<int32_t>(slot_bases)) {}

  // A slot's base is the hit that it would give if its index named the first element of the window.
  // That is the same for every chunk.
  SCATTER_INLINE void SetUp() const {
    const SlotSteps steps = {
        (LanePitch(layouts_.updates) << kTargetSlotBits) + LanePitch(layouts_.targets),
        AxisPitch(layouts_.updates) << kTargetSlotBits};
    FillSlotTable(slot_bases_, scratch_, layouts_.indices, steps);
  }

  // Counting the hits waits for pipe V, so the scalar unit may then read whatever V wrote.
  SCATTER_INLINE Hits Find(const Chunk& chunk, const Interval& window) const {
    const Words& candidates = scratch_.first;
    const Words& hits = scratch_.second;
    const uint32_t slots = chunk.index_slots;
    const uint32_t target_pitch = AxisPitch(layouts_.targets);
    MarkInWindow(scratch_, chunk.Decode(hits, task_), window, task_);
    if (window.first != 0) Offset(candidates, candidates, -window.first, slots);
    if (target_pitch != 1) Scale(candidates, candidates, target_pitch, slots);
    AddWords(candidates, candidates, slot_bases_, slots);
    const uint32_t count = Compact(hits, candidates, scratch_.mask, slots);
    if (layouts_.indices.layout.bursts_along_axis)
      return {hits, count, chunk.size, chunk.size.positions, 1};
    return {hits, count, chunk.size, 1, chunk.size.lanes};
  }

 private:
  const ScatterTask& task_;
  const TileLayouts& layouts_;
  Scratch scratch_;
  Words slot_bases_;
};

}  // namespace ascend_scatter
