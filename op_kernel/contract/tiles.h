// Tiling data and buffers of the parts in tiles/.
#pragma once

#include <cstdint>

#include "ub.h"

namespace ascend_scatter {

// A hit in a tile is one non-negative int32. Its low bits are the slot of the target element, and
// its high bits are the slot of the update.
constexpr uint32_t kTargetSlotBits = 17;
constexpr uint32_t kMaxTileSlots = 1U << kTargetSlotBits;
constexpr uint32_t kMaxChunkSlots = 8192;

// If more than one slot in this many is padding, leaving it out costs less than sorting it.
constexpr uint32_t kPaddingShare = 5;

constexpr uint32_t kBitmapSlots = 32;
// Letting all targets find their records takes as long as kFewStores scalar stores, and one more
// for every kSlotsPerStore targets.
constexpr uint32_t kFewStores = 160;
constexpr uint32_t kSlotsPerStore = 32;

}  // namespace ascend_scatter

// Cuts the target into tiles. A tile takes neighbouring lanes along the task's first lane axis.
struct TileGrid {
  int64_t tile_count;
  uint32_t tile_length;
  uint16_t tile_lanes;
  // If lanes do not start on a block of GM, the windows of each start so much earlier that they do,
  // since DMA is quicker then. The last window is up to one block longer.
  bool shifts_windows;
};

struct TileLayouts {
  UbLayout targets;
  IndexChunk indices;
  UbLayout updates;
};

struct ChunkLoaderBuffers {
  UbDoubleBuffer indices;
  UbDoubleBuffer updates;
};

struct ScalarUpdaterBuffers {
  ScratchBuffers scratch;
  UbBuffer slot_bases;
  UbBuffer float_tile;
  UbBuffer float_updates;
  UbBuffer counts;
  UbBuffer touched;
  UbBuffer int64_totals;
};

struct WordTileBuffers {
  UbBuffer halves;
  UbBuffer tile;
  UbBuffer updates;
};

struct ChunkRecordsBuffers {
  RunReducerBuffers runs;
  UbBuffer halves;
  UbBuffer lane_slots;
  UbBuffer update_offsets;  // With positions, that of each slot of the updates follows.
};

struct SortingUpdaterBuffers {
  ChunkRecordsBuffers records;
  WordTileBuffers words;
  UbBuffer finder;  // Two arrays, each with one word per bitmap and one more.
};
