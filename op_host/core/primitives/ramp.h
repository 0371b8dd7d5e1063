// The cycles of filling a ramp, which doubles its first block.
#pragma once

#include <cmath>

#include "op_host/core/primitives/word_ops.h"

namespace ascend_scatter {

inline double RampCycles(double words) {
  const double doublings = std::max(std::ceil(std::log2(words / kBlockWords)), 1.0);
  return kBlockWords * price::kScalarStore + doublings * OneInputCycles(words / doublings);
}

}  // namespace ascend_scatter
