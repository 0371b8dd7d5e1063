// An estimate of the baseline kernel in benchmarks/baseline/, from shapes alone. It is for
// comparisons: the operator never uses it.
#pragma once

#include <cstdint>

#include "op_host/core/baseline/tiling.h"
#include "op_host/core/primitives/layout.h"

namespace baseline {

struct Operands {
  int64_t element_bytes;
  int64_t index_bytes;
  bool adds;
  bool is_float;
};

// Nothing in that kernel overlaps, so a core's time is the sum of its steps.
inline double EstimateUs(const Shape& shape, const Operands& operands,
                         const ascend_scatter::Platform& platform) {
  namespace core = ascend_scatter;
  const core::Costs& costs = platform.tuning.costs;
  const bool widens = operands.adds && operands.is_float && operands.element_bytes == 2;
  const int64_t value_bytes = operands.element_bytes + (widens ? 4 : 0);
  const Tiling tiling = MakeTiling(shape, platform.vector_cores, value_bytes,
                                   value_bytes + (operands.index_bytes == 8 ? 12 : 4));
  const bool whole_rows = tiling.batch_rows != 0;
  const double rows = core::Real(tiling.core_rows);
  const double scans =
      whole_rows ? 1 : core::Real(core::CeilDiv(tiling.piece_length, tiling.tile_slots));
  const double tiles =
      whole_rows ? core::Real(core::CeilDiv(tiling.core_rows, tiling.batch_rows)) : rows * scans;
  const double chunks =
      whole_rows ? tiles : tiles * core::Real(core::CeilDiv(shape.updates, tiling.chunk_slots));
  const double tested = rows * scans * core::Real(shape.updates);
  const double hits = rows * core::Real(shape.updates) / core::Real(tiling.pieces);
  const core::Transfer targets = {tiles, tiles,
                                  rows * core::Real(tiling.piece_length * operands.element_bytes),
                                  shape.length * operands.element_bytes % core::kBlockBytes == 0};
  const core::Transfer updates = {
      2 * chunks, 2 * chunks, tested * core::Real(operands.element_bytes + operands.index_bytes)};
  const double cycles = hits * (operands.adds ? costs.scalar_update : costs.scalar_store) +
                        (tested - hits) * costs.scalar_load + targets.LoadCycles(costs) +
                        updates.LoadCycles(costs) + targets.StoreCycles(costs) +
                        chunks * costs.load_latency + tiles * costs.store_latency;
  return costs.LaunchUs(tiling.cores, cycles / platform.clock_mhz,
                        (2 * targets.GmBytes(costs) + updates.GmBytes(costs)) * tiling.cores);
}

}  // namespace baseline
