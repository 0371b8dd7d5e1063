// Finding a lane of the three operands in GM.
#pragma once

#include "../contract/task.h"
#include "inlining.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// With scalar updates, `updates` is null and all its strides are 0.
struct Operands {
  GM_ADDR input;
  GM_ADDR indices;
  GM_ADDR updates;
  GM_ADDR workspace;
  GM_ADDR positions;  // int32, with the strides of `input`. A lane keeps the first address.
  // Of a call that gathers. A lane has neither.
  GM_ADDR sources = nullptr;
  GM_ADDR weights = nullptr;
};

// The lane axis along which a kernel takes several lanes at once.
SCATTER_INLINE const ScatterDim& InnerAxis(const ScatterTask& task) { return task.dims[0]; }

template <typename T>
SCATTER_INLINE uint64_t ScalarBits(const ScatterTask& task) {
  return task.numbers.bits >> (64 - 8 * sizeof(T));
}

template <typename T>
SCATTER_INLINE Operands LaneAt(const Operands& base, const ScatterTask& task, int64_t lane) {
  ScatterStrides offset = {0, 0, 0};
  for (uint32_t rank = 0; rank < task.lane_rank; ++rank) {
    const ScatterDim& dim = task.dims[rank];
    const int64_t coordinate = lane % dim.extent;
    lane /= dim.extent;
    offset.input += coordinate * dim.strides.input;
    offset.indices += coordinate * dim.strides.indices;
    offset.updates += coordinate * dim.strides.updates;
  }
  constexpr auto kElementBytes = static_cast<int64_t>(sizeof(T));
  return {base.input + offset.input * kElementBytes,
          base.indices + offset.indices * task.index_bytes,
          base.updates + offset.updates * kElementBytes, base.workspace, base.positions};
}

// In elements from the start of the lane.
SCATTER_INLINE int64_t TargetOffset(const ScatterTask& task, int64_t index) {
  int64_t offset = 0;
  for (uint32_t rank = 0; rank < task.split_rank; ++rank) {
    const ScatterDim& dim = task.dims[task.lane_rank + rank];
    offset += index % dim.extent * dim.strides.input;
    index /= dim.extent;
  }
  return offset + index * task.axis.input;
}

}  // namespace ascend_scatter
