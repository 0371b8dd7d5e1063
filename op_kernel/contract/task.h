// The part of its tiling that every scatter kernel has. A launch passes tilings by value, so all
// structs in this folder are plain data in the global namespace, with literal array sizes.
#pragma once

#include <cstdint>

#include "registry.h"

namespace ascend_scatter {

constexpr uint32_t kMaxRank = 8;

// What multiplies a gathered row. With heads, the first two lane axes of a task are the elements of
// a head, and then the heads.
enum class Weights : uint8_t { kNone, kPerRow, kPerHead };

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

// Alpha and a scalar update share 8 bytes. Alpha is at the start, and the scalar is at the end. If
// int64 data has both, the host multiplies them.
union ScatterNumbers {
  uint64_t bits;
  int64_t integer_alpha;  // Only as many low bits as an element has.
  float real_alpha;
  int32_t source_rows;  // A call that gathers has neither of them.
};

// A call may gather its updates. A second index then names the row of `updates` that each position
// takes, and that row is the position's source. Both indices and the float32 weights are
// contiguous.
struct ScatterGathering {
  uint8_t index_bytes;  // 0 if the call does not gather.
  bool wraps : 1;
  bool traps : 1;
  ascend_scatter::Weights weights;
};

// The call as a set of lanes. Each lane is a one-dimensional scatter along the axis.
struct ScatterTask {
  ascend_scatter::Reduction reduction;
  bool include_self : 1;
  bool wraps : 1;           // A negative index counts from the end of the axis.
  bool traps : 1;           // A bad index stops the kernel. Otherwise it is skipped.
  bool scalar_updates : 1;  // Every update is the scalar in `numbers`.
  bool scaled : 1;          // Updates are multiplied by alpha first.
  // A maximum or minimum also writes the position of the first update that has it.
  bool finds_positions : 1;
  uint8_t index_bytes;
  uint8_t lane_rank;
  uint8_t split_rank;
  ScatterGathering gathering;
  int32_t update_count;  // Per lane.
  int32_t target_length;
  ScatterNumbers numbers;
  ScatterStrides axis;
  // The call's other axes. A lane's number counts through the first `lane_rank` of them, innermost
  // first. Where no single stride describes the scatter axis of `input`, an index counts through
  // the next `split_rank` in the same way, and then along `axis`.
  ScatterDim dims[7];
};

// Where a launch's operands are in GM. One that a kernel does not use is null.
struct ScatterAddresses {
  uint8_t* input;
  uint8_t* indices;
  uint8_t* updates;
  uint8_t* workspace;
  uint8_t* positions;
  uint8_t* sources;
  uint8_t* weights;
};
