// The cycles of checking indices.
#pragma once

#include "op_host/core/planner/problem.h"
#include "op_host/core/primitives/word_ops.h"

namespace ascend_scatter {

// An int64 takes two words.
inline double AsInt32Cycles(int64_t index_bytes, double slots) {
  return index_bytes == kWordBytes ? 0 : OneInputCycles(2 * slots);
}

inline double WrapCycles(double slots) { return 2 * OneInputCycles(slots) + TwoInputCycles(slots); }

inline double DecodeIndicesCycles(const Problem& problem, double slots) {
  return AsInt32Cycles(problem.index_bytes(), slots) + (problem.task.wraps ? WrapCycles(slots) : 0);
}

inline double ClampCycles(double words) { return 2 * OneInputCycles(words); }
inline double MarkInRangeCycles(double words) { return ClampCycles(words) + MarkCycles(words); }

// The marks are counted over 16-bit elements.
inline double CountMarksCycles(double slots) { return CompactCycles(slots / 2); }

inline double AxisTestCycles(double slots) {
  return MarkInRangeCycles(slots) + CountMarksCycles(slots);
}

// Of the test for a bad index, where the kernel has marked nothing yet.
inline double TrapCycles(const Problem& problem, double slots) {
  return problem.task.traps ? AxisTestCycles(slots) : 0;
}

inline double MarkInWindowCycles(const Problem& problem, double slots, bool is_whole_axis) {
  const double testing = is_whole_axis ? CountMarksCycles(slots) : AxisTestCycles(slots);
  return MarkInRangeCycles(slots) + (problem.task.traps ? testing : 0);
}

}  // namespace ascend_scatter
