// The cycles of running sums.
#pragma once

#include <algorithm>
#include <cmath>

#include "op_host/core/primitives/planes.h"

namespace ascend_scatter {

inline double AddEarlierCycles(double words, double distance) {
  return std::max(std::ceil(std::log2(words / distance)), 0.0) * TwoInputCycles(0.9 * words);
}

inline double RunningSumsCycles(double count) {
  const double words = InWholeSteps(count);
  const double width = words / kPlanes;
  const double carrying = OneInputCycles(width) + 4 * GatherCycles(width) +
                          3 * TwoInputCycles(width) + AddEarlierCycles(width, kBlockWords);
  return 2 * TransposeCycles(words) + AddEarlierCycles(words, width) + carrying +
         kPlanes * InstructionCycles(price::kTwoInputs, width) + price::kExpected.after_barrier;
}

}  // namespace ascend_scatter
