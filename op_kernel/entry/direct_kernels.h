// The entry points for a direct launch: ascend_scatter_rows<type> and so on. Each takes its own
// tiling by value.
#pragma once

// No tensor here carries a shape, and leaving out the room for one shrinks the stack.
#define K_MAX_SHAPE_DIM 0

#include "../contract/registry.h"
#include "all_kernels.h"
#include "kernel_operator.h"
#include "run.h"

#define ASCEND_SCATTER_ENTRY_POINT(id, name, Tiling, ...)                                         \
  template <int32_t kDType>                                                                       \
  __global__ __vector__ __aicore__ void ascend_scatter_##name(                                    \
      GM_ADDR input, GM_ADDR indices, GM_ADDR updates, GM_ADDR workspace, GM_ADDR positions,      \
      GM_ADDR sources, GM_ADDR weights, Tiling tiling) {                                          \
    using T =                                                                                     \
        typename ascend_scatter::ElementTypeOf<static_cast<ascend_scatter::DType>(kDType)>::Type; \
    ascend_scatter::RunKernel<T>(                                                                 \
        {input, indices, updates, workspace, positions, sources, weights}, tiling);               \
  }
ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_ENTRY_POINT)
#undef ASCEND_SCATTER_ENTRY_POINT
