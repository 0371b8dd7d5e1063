// Scalar helpers. Device code cannot call the standard library's.
#pragma once

#include <cstdint>

#include "inlining.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename Integer>
SCATTER_INLINE Integer Smaller(Integer a, Integer b) {
  return a < b ? a : b;
}

SCATTER_INLINE uint32_t RoundUpTo(uint32_t value, uint32_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// How many pieces of `length` it takes to cover `total`.
SCATTER_INLINE int64_t PieceCount(int64_t total, uint32_t length) {
  return (total + length - 1) / length;
}

// The length of the piece that starts at `start` when `total` is cut into pieces of `length`.
SCATTER_INLINE uint32_t PieceLength(int64_t total, int64_t start, uint32_t length) {
  return static_cast<uint32_t>(Smaller<int64_t>(length, total - start));
}

// Vector calls take their count as int32.
SCATTER_INLINE int32_t Signed(uint32_t count) { return static_cast<int32_t>(count); }

}  // namespace ascend_scatter
