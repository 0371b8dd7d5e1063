#pragma once

#include "../task.h"
#include "../tiles.h"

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
