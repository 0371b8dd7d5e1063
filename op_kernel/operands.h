// Finding a lane of the three operands in GM.
#pragma once

#include "contract/tiling.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// With scalar updates, `updates` is null and all its strides are 0.
struct Operands {
  GM_ADDR input;
  GM_ADDR indices;
  GM_ADDR updates;
  GM_ADDR workspace;
};

template <typename T>
__aicore__ inline Operands LaneAt(const Operands& base, const ScatterTask& task, int64_t outer,
                                  int64_t inner) {
  ScatterStrides offset = {inner * task.inner.strides.input, inner * task.inner.strides.indices,
                           inner * task.inner.strides.updates};
  for (uint32_t rank = task.outer_rank; rank > 0; --rank) {
    const ScatterDim& dim = task.outer[rank - 1];
    const int64_t coordinate = outer % dim.extent;
    outer /= dim.extent;
    offset.input += coordinate * dim.strides.input;
    offset.indices += coordinate * dim.strides.indices;
    offset.updates += coordinate * dim.strides.updates;
  }
  constexpr auto kElementBytes = static_cast<int64_t>(sizeof(T));
  return {base.input + offset.input * kElementBytes,
          base.indices + offset.indices * task.index_bytes,
          base.updates + offset.updates * kElementBytes, base.workspace};
}

// In elements from the start of the lane.
__aicore__ inline int64_t TargetOffset(const ScatterTask& task, int64_t index) {
  if (task.axis_part_count == 0) return index * task.axis.strides.input;
  int64_t offset = 0;
  for (uint32_t part = task.axis_part_count; part > 0; --part) {
    offset += index % task.axis_parts[part - 1].extent * task.axis_parts[part - 1].stride;
    index /= task.axis_parts[part - 1].extent;
  }
  return offset;
}

}  // namespace ascend_scatter
