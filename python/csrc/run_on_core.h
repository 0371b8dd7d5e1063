// Runs one kernel on the simulator's current core. cmake/SimulatedKernels.cmake instantiates this
// in one source file per strategy, so that editing a strategy recompiles only its own kernels.
#pragma once

#include "op_kernel/contract/registry.h"
#include "op_kernel/contract/task.h"
#include "op_kernel/entry/dispatch.h"
#include "op_kernel/entry/run.h"

#define ASCEND_SCATTER_DECLARATION(id, name, Tiling, ...) struct Tiling;
ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_DECLARATION)
#undef ASCEND_SCATTER_DECLARATION

namespace ascend_scatter {

#define ASCEND_SCATTER_ROW(id, name, Tiling, types, ...) \
  constexpr uint32_t TypesOf(const Tiling* /*kernel*/) { return types; }
ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_ROW)
#undef ASCEND_SCATTER_ROW

template <typename Tiling>
void RunOnCore(const Tiling& tiling, DType dtype, const ScatterAddresses& at) {
  WithDType<TypesOf(static_cast<const Tiling*>(nullptr))>(dtype, [&](auto number) {
    using T = typename ElementTypeOf<static_cast<DType>(number.value)>::Type;
    RunKernel<T>(
        {at.input, at.indices, at.updates, at.workspace, at.positions, at.sources, at.weights},
        tiling);
  });
}

}  // namespace ascend_scatter
