// Turns a chunk of indices into the list of updates that land in a tile.
#pragma once

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../index_filter.h"
#include "../slot_table.h"
#include "../word_ops.h"
#include "kernel_operator.h"
#include "tile.h"

namespace ascend_scatter {

// In index order within each lane.
struct Hits {
  Words words;
  uint32_t count;
  // If every index of the chunk hit, lane l's position p is hit l * lane_step + p * position_step.
  Box chunk;
  uint32_t lane_step;
  uint32_t position_step;
};

__aicore__ inline uint32_t TargetSlot(int32_t hit) {
  return static_cast<uint32_t>(hit) & (kMaxTileSlots - 1);
}

__aicore__ inline uint32_t UpdateSlot(int32_t hit) {
  return static_cast<uint32_t>(hit) >> kHitOffsetBits;
}

class HitFinder {
 public:
  __aicore__ inline explicit HitFinder(const ScatterTiling& tiling)
      : tiles_(tiling.tiles),
        task_(tiling.task),
        bases_(Allocate<int32_t>(tiles_.word_bytes)),
        candidates_(Allocate<int32_t>(tiles_.word_bytes)),
        hits_(Allocate<int32_t>(tiles_.word_bytes)),
        mask_(Allocate<uint8_t>(tiles_.mask_bytes)) {}

  // A slot's base is its hit word but for the index itself: where its update is, and where its lane
  // starts in the tile. It is the same for every chunk.
  __aicore__ inline void SetUp() const {
    const SlotSteps steps = {
        (tiles_.updates.lane_pitch << kHitOffsetBits) + tiles_.input.lane_pitch,
        tiles_.updates.axis_pitch << kHitOffsetBits};
    FillSlotTable(bases_, {candidates_, hits_, mask_}, tiles_.indices, task_.index_bytes, steps);
  }

  // Free once the hits have been read.
  __aicore__ inline Scratch scratch() const { return {candidates_, hits_, mask_}; }

  // Counting the hits waits for pipe V, so the scalar unit may then read whatever V wrote.
  __aicore__ inline Hits Find(const Chunk& chunk, const Interval& window) const {
    const uint32_t slots = chunk.index_slots;
    const Words indices = DecodeIndices(hits_, chunk.indices, task_, slots);
    MarkInRange(mask_, candidates_, indices, window, slots);
    if (window.first != 0) Offset(candidates_, candidates_, -window.first, slots);
    if (tiles_.input.axis_pitch != 1)
      Scale(candidates_, candidates_, tiles_.input.axis_pitch, slots);
    AddWords(candidates_, candidates_, bases_, slots);
    const uint32_t count = Compact(hits_, candidates_, mask_, slots);
    if (tiles_.indices.along_axis) return {hits_, count, chunk.box, chunk.box.positions, 1};
    return {hits_, count, chunk.box, 1, chunk.box.lanes};
  }

 private:
  const ScatterTiles& tiles_;
  const ScatterTask& task_;
  Words bases_;
  Words candidates_;
  Words hits_;
  Bytes mask_;
};

}  // namespace ascend_scatter
