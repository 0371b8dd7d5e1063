#pragma once

#include "../task.h"
#include "../tiles.h"

namespace ascend_scatter {

// A lane takes this many slots of the tile, so that its Select mask is exactly one block.
constexpr uint32_t kMaskBits = 8 * kBlockBytes;
// A mask for each slot, and an empty one on either side for the indices that miss the window.
constexpr uint32_t kTableMasks = kMaskBits + 2;

}  // namespace ascend_scatter

struct SelectingUpdaterBuffers {
  WordTileBuffers words;
  UbBuffer decoded_indices;
  UbBuffer combined;
  UbBuffer shared_update;
  UbBuffer mask;
};

struct SelectBuffers {
  SelectingUpdaterBuffers updater;
  ChunkLoaderBuffers loader;
  UbDoubleBuffer tiles;
};

struct SelectTiling {
  ScatterTask task;
  TileGrid grid;
  TileLayouts layouts;
  SelectBuffers buffers;
};

struct TableUpdaterBuffers {
  UbBuffer table;
  UbBuffer table_offsets;
  UbBuffer on_axis;  // A mask of the indices, only for their test.
  UbBuffer index_ramp;
  UbBuffer update_ramp;
  // These four hold one position of every lane.
  UbBuffer offsets;
  UbBuffer updates;
  UbBuffer masks;
  UbBuffer update_blocks;
};

struct SelectByTableBuffers {
  TableUpdaterBuffers updater;
  ChunkLoaderBuffers loader;
  UbDoubleBuffer tiles;
};

struct SelectByTableTiling {
  ScatterTask task;
  TileGrid grid;
  TileLayouts layouts;
  SelectByTableBuffers buffers;
};
