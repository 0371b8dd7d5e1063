#pragma once

#include <cstdint>

#include "../task.h"
#include "../tiles.h"

// The workspace holds `shares` arrays of totals per lane. Each has one word per target.
struct PartialTotals {
  uint32_t shares;
  uint32_t bytes;  // Of one array, in whole blocks.
};

struct PartialSortBuffers {
  SortingUpdaterBuffers updater;
  ChunkLoaderBuffers loader;
  UbBuffer totals;
};

// Each core takes one share of one lane.
struct PartialSortTiling {
  ScatterTask task;
  PartialTotals totals;
  TileLayouts layouts;
  PartialSortBuffers buffers;
};

struct PartialApplyBuffers {
  UbBuffer totals;   // One strip of each share.
  UbBuffer targets;  // One strip, in whole repeats.
  UbBuffer results;
  UbBuffer mask;
};

// Each core takes one strip of one lane.
struct PartialApplyTiling {
  ScatterTask task;
  PartialTotals totals;
  PartialApplyBuffers buffers;
};
