#pragma once

#include <cstdint>

#include "../task.h"
#include "../tiles.h"

struct PrivateReduceBuffers {
  SortingUpdaterBuffers updater;
  ChunkLoaderBuffers loader;
};

// Each core leaves its copy of one lane in the workspace, as words.
struct PrivateReduceTiling {
  ScatterTask task;
  TileLayouts layouts;
  uint32_t copies_per_lane;
  uint32_t updates_per_copy;
  int32_t identity_bits;
  PrivateReduceBuffers buffers;
};

struct PrivateMergeBuffers {
  UbBuffer halves;
  UbBuffer elements;
  UbBuffer words;
  UbBuffer copies;
};

// Each core merges one window of one lane.
struct PrivateMergeTiling {
  ScatterTask task;
  uint32_t copies_per_lane;
  uint32_t windows_per_lane;
  uint32_t window_length;
  PrivateMergeBuffers buffers;
};
