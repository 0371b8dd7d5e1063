#pragma once

#include "../task.h"
#include "../tiles.h"

struct ScalarTilesBuffers {
  ScalarUpdaterBuffers updater;
  ChunkLoaderBuffers loader;
  UbDoubleBuffer tiles;
};

struct ScalarTilesTiling {
  ScatterTask task;
  TileGrid grid;
  TileLayouts layouts;
  ScalarTilesBuffers buffers;
};
