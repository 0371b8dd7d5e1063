// The part of its tiling that every scatter kernel has. A launch passes tilings by value, so all
// structs in this folder are plain data in the global namespace, with literal array sizes.
#pragma once

#include <cstdint>

#include "registry.h"

namespace ascend_scatter {

constexpr uint32_t kMaxRank = 8;

}  // namespace ascend_scatter

// In elements.
struct ScatterStrides {
  int64_t input;
  int64_t indices;
  int64_t updates;
};

struct ScatterDim {
  int64_t extent;
  ScatterStrides strides;
};

union ScatterAlpha {
  int64_t integer;
  float real;
};

// The call as a set of lanes. Each lane is a one-dimensional scatter along the axis.
struct ScatterTask {
  ascend_scatter::Reduction reduction;
  bool include_self;
  bool wraps;           // A negative index counts from the end of the axis.
  bool scalar_updates;  // Every update is `scalar_bits`.
  bool scaled;          // Updates are multiplied by `alpha` first.
  uint8_t index_bytes;
  uint8_t lane_rank;
  uint8_t split_rank;
  int32_t update_count;  // Per lane.
  int32_t target_length;
  uint64_t scalar_bits;
  ScatterAlpha alpha;
  ScatterStrides axis;
  // The call's other axes. A lane's number counts through the first `lane_rank` of them, innermost
  // first. Where no single stride describes the scatter axis of `input`, an index counts through
  // the next `split_rank` in the same way, and then along `axis`.
  ScatterDim dims[7];
};
