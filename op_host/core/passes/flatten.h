// The pass that turns tuples of coordinates into row numbers, in a launch before any plan.
#pragma once

#include <cstdint>

#include "op_host/core/planner/strategy.h"
#include "op_host/core/primitives/layout.h"

namespace ascend_scatter {

inline FlattenBuffers FlattenBuffersFor(const Tuples& tuples, int64_t count) {
  return {Doubled(BufferOfBytes(count * tuples.depth * tuples.index_bytes)),
          Doubled(BufferOfWords(count)),
          BufferOfWords(tuples.index_bytes == kWordBytes ? 0 : count * tuples.depth),
          BufferOfWords(count), ScratchBuffersFor(count)};
}

inline void SetExtents(ScatterDim* axes, const Tuples& tuples) {
  for (uint32_t axis = 0; axis < tuples.depth; ++axis) axes[axis].extent = tuples.extents[axis];
}

inline Transfer TuplesTransfer(const Tuples& tuples, double count) {
  return {1, 1, count * tuples.depth * tuples.index_bytes};
}

inline double FlattenCycles(const Costs& costs, const Tuples& tuples, double count) {
  const double coordinate =
      costs.OneInput(count) + costs.Gather(count) + (tuples.wraps ? costs.Wrap(count) : 0) +
      costs.Instruction(costs.one_input, count) + costs.Instruction(costs.two_inputs, count) +
      2 * (costs.Clamp(count) + costs.OneInput(count) + costs.TwoInputs(count));
  return costs.AsInt32(tuples.index_bytes, count * tuples.depth) + costs.OneInput(count) +
         tuples.depth * coordinate + (tuples.traps ? costs.AxisTest(count) : 0);
}

// One launch, which writes the row numbers to `input`.
Plan PlanFlatten(const Tuples& tuples, int64_t count, const Platform& platform);

// `plan` is for the row numbers of the tuples of `problem`.
void FlattenFirst(Plan& plan, const Problem& problem);

}  // namespace ascend_scatter
