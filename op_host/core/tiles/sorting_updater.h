// The buffers and the cycles of applying a chunk by sorting its hits.
#pragma once

#include "op_host/core/tiles/tile.h"

namespace ascend_scatter {

extern const UpdaterModel kSortingUpdater;

SortingUpdaterBuffers SortingUpdaterBuffersFor(const TileShape& shape);

// To apply `hits` that have been found, which are spread evenly over the tile.
double SortAndApplyCycles(const TileShape& shape, double hits);

}  // namespace ascend_scatter
