// The cycles of finding a chunk's hits.
#pragma once

#include <cstdint>

#include "op_host/core/primitives/indices.h"
#include "op_host/core/tiles/tile.h"

namespace ascend_scatter {

inline double FindHitsCycles(const TileShape& shape, double slots) {
  const double moving_to_window = shape.windows() > 1 ? OneInputCycles(slots) : 0;
  const double scaling = shape.targets.layout.bursts_along_axis ? 0 : OneInputCycles(slots);
  return DecodeIndicesCycles(shape.problem, slots) +
         MarkInWindowCycles(shape.problem, slots, shape.windows() == 1) + moving_to_window +
         scaling + TwoInputCycles(slots) + CompactCycles(slots);
}

}  // namespace ascend_scatter
