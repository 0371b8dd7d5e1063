// The cycles of splitting pairs of words into two arrays, and of joining them.
#pragma once

#include <algorithm>
#include <cmath>

#include "op_host/core/primitives/word_ops.h"

namespace ascend_scatter {

inline double SplitPairsCycles(double pairs) {
  return OneInputCycles(pairs) + InstructionCycles(price::kGather32, pairs) + GatherCycles(pairs);
}

// Each step takes at most `slice` words.
inline double JoinPairsCycles(double pairs, double slice) {
  const double longest = std::min(2 * pairs, slice);
  const double slices = std::ceil(2 * pairs / slice);
  return 2 * OneInputCycles(longest) + InstructionCycles(price::kOneInput, longest) +
         TwoInputCycles(longest) + slices * GatherCycles(2 * pairs / slices);
}

}  // namespace ascend_scatter
