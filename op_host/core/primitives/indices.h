// The cycles of decoding and checking indices.
#pragma once

#include "op_host/core/planner/problem.h"

namespace ascend_scatter {

inline double DecodeIndicesCycles(const Problem& problem, double slots) {
  return problem.costs().AsInt32(problem.index_bytes(), slots) +
         (problem.task.wraps ? problem.costs().Wrap(slots) : 0);
}

// Of the test for a bad index, where the kernel has marked nothing yet.
inline double TrapCycles(const Problem& problem, double slots) {
  return problem.task.traps ? problem.costs().AxisTest(slots) : 0;
}

inline double MarkInWindowCycles(const Problem& problem, double slots, bool is_whole_axis) {
  const Costs& costs = problem.costs();
  const double testing = is_whole_axis ? costs.CountMarks(slots) : costs.AxisTest(slots);
  return costs.MarkInRange(slots) + (problem.task.traps ? testing : 0);
}

}  // namespace ascend_scatter
