// The entry point, compiled once for each data type as the package build does.
#pragma once

#include <cstdint>
#include <type_traits>

#include "graph/types.h"
#include "op_kernel/contract/task.h"
#include "op_kernel/entry/run.h"

using EntryPoint = void (*)(uint8_t* var, uint8_t* indices, uint8_t* updates, uint8_t* output,
                            uint8_t* workspace, uint8_t* tiling);

// Null for a type that has no binary. tests/cann/CMakeLists.txt writes the definition.
EntryPoint BinaryFor(ge::DataType type);

namespace ascend_scatter {

// The library simulated_kernels has this for every kernel.
template <typename Tiling>
void RunOnCore(const Tiling& tiling, DType dtype, const ScatterAddresses& at);

// The entry point calls this in place of RunKernel, so that no kernel is compiled a second time.
template <typename Chosen, typename Tiling>
void RunCompiledKernel(const Operands& at, const Tiling& tiling) {
#define ASCEND_SCATTER_CASE(id, name, T, ...) \
  if constexpr (std::is_same_v<Chosen, T>)    \
    return RunOnCore(                         \
        tiling, DType::id,                    \
        {at.input, at.indices, at.updates, at.workspace, at.positions, nullptr, nullptr});
  ASCEND_SCATTER_DTYPES(ASCEND_SCATTER_CASE)
#undef ASCEND_SCATTER_CASE
}

}  // namespace ascend_scatter
