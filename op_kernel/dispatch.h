// From the tiling's data type and strategy to the code for them.
#pragma once

#include "contract/registry.h"
#include "contract/tiling.h"
#include "kernel_operator.h"
#include "operands.h"
#include "strategies/rows.h"
#include "strategies/tiled.h"

namespace ascend_scatter {

template <typename Kernel>
__aicore__ inline void RunKernel(const Operands& operands, const ScatterTiling& tiling) {
  Kernel kernel(operands, tiling);
  kernel.Run();
}

template <typename T>
__aicore__ inline void ScatterAs(const Operands& operands, const ScatterTiling& tiling) {
  switch (tiling.strategy) {
#define ASCEND_SCATTER_CASE(id, name, planner, Kernel) \
  case Strategy::id:                                   \
    RunKernel<Kernel<T>>(operands, tiling);            \
    break;
    ASCEND_SCATTER_STRATEGIES(ASCEND_SCATTER_CASE)
#undef ASCEND_SCATTER_CASE
  }
}

__aicore__ inline void Scatter(const Operands& operands, const ScatterTiling& tiling) {
  switch (tiling.task.dtype) {
#define ASCEND_SCATTER_CASE(id, name, T, bytes, is_float) \
  case DType::id:                                         \
    ScatterAs<T>(operands, tiling);                       \
    break;
    ASCEND_SCATTER_DTYPES(ASCEND_SCATTER_CASE)
#undef ASCEND_SCATTER_CASE
  }
}

}  // namespace ascend_scatter
