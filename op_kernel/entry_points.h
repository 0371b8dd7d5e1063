// The kernels. Include this in one translation unit: launch.asc, or the simulator's launcher.
#pragma once

// No tensor here carries a shape, and leaving out the room for one shrinks the stack.
#define K_MAX_SHAPE_DIM 0

#include "contract/tiling.h"
#include "dispatch.h"
#include "flatten_coordinates.h"
#include "kernel_operator.h"

__global__ __vector__ __aicore__ void ascend_scatter_elements_v2(GM_ADDR input, GM_ADDR indices,
                                                                 GM_ADDR updates,
                                                                 ScatterTiling tiling) {
  AscendC::TPipe pipe;
  ascend_scatter::Scatter({input, indices, updates}, tiling);
}

__global__ __vector__ __aicore__ void ascend_scatter_flatten_coordinates(GM_ADDR coordinates,
                                                                         GM_ADDR rows,
                                                                         FlattenTiling tiling) {
  AscendC::TPipe pipe;
  ascend_scatter::CoordinateFlattener flattener(coordinates, rows, tiling);
  flattener.Run();
}
