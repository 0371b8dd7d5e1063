#pragma once

#include <cstdint>
#include <stdexcept>

namespace ascend_scatter {

constexpr int64_t CeilDiv(int64_t value, int64_t divisor) {
  return value / divisor + (value % divisor > 0 ? 1 : 0);
}

constexpr int64_t RoundUp(int64_t value, int64_t multiple) {
  return CeilDiv(value, multiple) * multiple;
}

// For sizes that a planner has already bounded. One that wrapped would send the kernel astray.
constexpr uint32_t Narrow(int64_t value) {
  if (value < 0 || value > int64_t{UINT32_MAX}) throw std::logic_error("a tiling field overflows");
  return static_cast<uint32_t>(value);
}

}  // namespace ascend_scatter
