#pragma once

#include <cstdint>
#include <limits>
#include <stdexcept>

namespace ascend_scatter {

constexpr int64_t CeilDiv(int64_t value, int64_t divisor) {
  return value / divisor + (value % divisor > 0 ? 1 : 0);
}

constexpr int64_t RoundUp(int64_t value, int64_t multiple) {
  return CeilDiv(value, multiple) * multiple;
}

// For a value that a planner has already bounded. One that wrapped would mislead the kernel.
template <typename Field>
constexpr Field CheckedCast(int64_t value) {
  if (value < 0 || value > int64_t{std::numeric_limits<Field>::max()}) {
    throw std::logic_error("a tiling field overflows");
  }
  return static_cast<Field>(value);
}

constexpr uint32_t ToUint32(int64_t value) { return CheckedCast<uint32_t>(value); }
constexpr double Real(int64_t count) { return static_cast<double>(count); }

}  // namespace ascend_scatter
