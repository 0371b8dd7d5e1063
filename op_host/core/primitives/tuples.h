// The cycles of turning tuples of coordinates into row numbers.
#pragma once

#include "op_host/core/primitives/indices.h"

namespace ascend_scatter {

inline double FlattenCycles(const Tuples& tuples, double count) {
  const double coordinate =
      OneInputCycles(count) + GatherCycles(count) + (tuples.wraps ? WrapCycles(count) : 0) +
      2 * InstructionCycles(price::kOneInput, count) + MarkInRangeCycles(count) +
      TwoInputCycles(count) + ReplaceMarkedCycles(count);
  return AsInt32Cycles(tuples.index_bytes, count * tuples.depth) + OneInputCycles(count) +
         tuples.depth * coordinate + (tuples.traps ? AxisTestCycles(count) : 0);
}

}  // namespace ascend_scatter
