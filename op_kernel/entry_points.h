// The kernels. Include this in one translation unit: launch.asc, or the simulator's launcher.
#pragma once

// No tensor here carries a shape, and leaving out the room for one shrinks the stack.
#define K_MAX_SHAPE_DIM 0

#include "arithmetic_mode.h"
#include "contract/tiling.h"
#include "dispatch.h"
#include "flatten_coordinates.h"
#include "kernel_operator.h"

template <int32_t kStrategy, int32_t kDType>
__global__ __vector__ __aicore__ void ascend_scatter_elements_v2(GM_ADDR input, GM_ADDR indices,
                                                                 GM_ADDR updates, GM_ADDR workspace,
                                                                 ScatterTiling tiling) {
  ascend_scatter::Scatter<static_cast<ascend_scatter::Strategy>(kStrategy),
                          static_cast<ascend_scatter::DType>(kDType)>(
      {input, indices, updates, workspace}, tiling);
}

__global__ __vector__ __aicore__ void ascend_scatter_flatten_coordinates(GM_ADDR coordinates,
                                                                         GM_ADDR rows,
                                                                         FlattenTiling tiling) {
  const ascend_scatter::ArithmeticMode mode;
  AscendC::TPipe pipe;
  ascend_scatter::CoordinateFlattener flattener(coordinates, rows, tiling);
  flattener.Run();
}
