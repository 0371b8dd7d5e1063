// From a data type and a strategy to the code for them. Each pair is a kernel of its own, picked on
// the host, because jumps on the device reach only so far.
#pragma once

#include "arithmetic_mode.h"
#include "contract/registry.h"
#include "contract/tiling.h"
#include "kernel_operator.h"
#include "operands.h"
#include "strategies/bucketed.h"
#include "strategies/direct.h"
#include "strategies/private.h"
#include "strategies/rows.h"
#include "strategies/scalar_tiles.h"
#include "strategies/select.h"
#include "strategies/sorted.h"

namespace ascend_scatter {

template <Strategy kStrategy, typename T>
__aicore__ inline void ScatterAs(const Operands& operands, const ScatterTiling& tiling) {
  // First, so that it is put back only once TPipe has drained every pipe.
  const ArithmeticMode mode;
  AscendC::TPipe pipe;
#define ASCEND_SCATTER_CASE(id, name, planner, Run, ...) \
  if constexpr (kStrategy == Strategy::id) Run<T>(operands, tiling);
  ASCEND_SCATTER_STRATEGIES(ASCEND_SCATTER_CASE)
#undef ASCEND_SCATTER_CASE
}

template <Strategy kStrategy, DType kDType>
__aicore__ inline void Scatter(const Operands& operands, const ScatterTiling& tiling) {
#define ASCEND_SCATTER_CASE(id, name, T, bytes, is_float) \
  if constexpr (kDType == DType::id) ScatterAs<kStrategy, T>(operands, tiling);
  ASCEND_SCATTER_DTYPES(ASCEND_SCATTER_CASE)
#undef ASCEND_SCATTER_CASE
}

// Host code from here on. Kernels take the two enumerators as plain numbers.
template <int32_t kStrategy, typename Launcher>
void LaunchForDType(DType dtype, const Launcher& launcher) {
  switch (dtype) {
#define ASCEND_SCATTER_CASE(id, ...) \
  case DType::id:                    \
    return launcher.template Launch<kStrategy, static_cast<int32_t>(DType::id)>();
    ASCEND_SCATTER_DTYPES(ASCEND_SCATTER_CASE)
#undef ASCEND_SCATTER_CASE
  }
}

template <typename Launcher>
void LaunchKernelFor(const ScatterTiling& tiling, const Launcher& launcher) {
  switch (tiling.strategy) {
#define ASCEND_SCATTER_CASE(id, ...) \
  case Strategy::id:                 \
    return LaunchForDType<static_cast<int32_t>(Strategy::id)>(tiling.task.dtype, launcher);
    ASCEND_SCATTER_STRATEGIES(ASCEND_SCATTER_CASE)
#undef ASCEND_SCATTER_CASE
  }
}

}  // namespace ascend_scatter
