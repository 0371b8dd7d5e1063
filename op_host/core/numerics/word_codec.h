// The buffer and the cycles of turning elements into 32-bit words, and back.
#pragma once

#include <cstdint>

#include "op_host/core/planner/problem.h"
#include "op_host/core/primitives/buffers.h"
#include "op_host/core/primitives/word_ops.h"

namespace ascend_scatter {

inline UbBuffer HalvesBufferFor(const Problem& problem, int64_t slots) {
  return BufferOfBytes(problem.element_bytes() == 1 ? 2 * slots : 0);
}

// An integer passes through a floating-point type.
inline double ToWordsCycles(const Problem& problem, double slots) {
  if (problem.element_bytes() >= kWordBytes) return 0;
  return (problem.is_float() ? 1 : 2) * OneInputCycles(slots);
}

inline double ToElementsCycles(const Problem& problem, double slots) {
  if (problem.element_bytes() >= kWordBytes) return 0;
  const int wrapping_shifts = problem.is_float() ? 0 : 2;
  const int casts = problem.element_bytes() == 1 ? 3 : 1;
  return (wrapping_shifts + casts) * OneInputCycles(slots);
}

}  // namespace ascend_scatter
