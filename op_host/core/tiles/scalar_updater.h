// The buffers and the cycles of applying hits on the scalar unit.
#pragma once

#include "op_host/core/tiles/tile.h"

namespace ascend_scatter {

extern const UpdaterModel kScalarUpdater;

ScalarUpdaterBuffers ScalarUpdaterBuffersFor(const TileShape& shape);
double ScalarCyclesPerHit(const Problem& problem);

}  // namespace ascend_scatter
