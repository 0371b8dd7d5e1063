#pragma once

#include "../task.h"
#include "../tiles.h"

struct ScalarBuffers {
  ScalarUpdaterBuffers updater;
  ChunkLoaderBuffers loader;
  UbDoubleBuffer tiles;
};

struct ScalarTiling {
  ScatterTask task;
  TileGrid grid;
  TileLayouts layouts;
  ScalarBuffers buffers;
};
