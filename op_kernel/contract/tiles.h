// Tiling data and buffers of the parts in tiles/.
#pragma once

#include <cstdint>

#include "runs.h"
#include "ub.h"

namespace ascend_scatter {

// A hit in a tile is one non-negative int32. Its low bits are the slot of the target element, and
// its high bits are the slot of the update.
constexpr uint32_t kTargetSlotBits = 17;
constexpr uint32_t kMaxTileSlots = 1U << kTargetSlotBits;
constexpr uint32_t kMaxChunkSlots = 8192;

// The sorting updater first searches for one target in this many, and finds the others from there.
constexpr uint32_t kCoarseStrideBits = 4;
constexpr uint32_t kCoarseStride = 1U << kCoarseStrideBits;
// One scalar store takes about as long as this many targets take to search.
constexpr uint32_t kSearchesPerStore = 11;

}  // namespace ascend_scatter

// Cuts the target into tiles. A tile takes neighbouring lanes along the task's first lane axis.
struct TileGrid {
  int64_t tile_count;
  uint32_t tile_lanes;
  uint32_t tile_length;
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

struct SortingUpdaterBuffers {
  RunReducerBuffers runs;
  WordTileBuffers words;
  UbBuffer slot_bases;
  UbBuffer coarse_places;
};
