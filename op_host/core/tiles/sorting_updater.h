// The buffers and the cycles of applying a chunk by sorting it.
#pragma once

#include "op_host/core/tiles/tile.h"

namespace ascend_scatter {

extern const UpdaterModel kSortingUpdater;

SortingUpdaterBuffers SortingUpdaterBuffersFor(const TileShape& shape);

// For `slots` that are sorted, and whose `hits` are spread evenly over the tile.
double ReduceChunkCycles(const TileShape& shape, double slots, double hits);
double ApplyRecordsCycles(const TileShape& shape, double hits);

}  // namespace ascend_scatter
