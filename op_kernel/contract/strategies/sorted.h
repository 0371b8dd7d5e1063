#pragma once

#include "../task.h"
#include "../tiles.h"

struct SortedBuffers {
  SortingUpdaterBuffers updater;
  ChunkLoaderBuffers loader;
  UbDoubleBuffer tiles;
};

struct SortedTiling {
  ScatterTask task;
  TileGrid grid;
  TileLayouts layouts;
  SortedBuffers buffers;
};
