// What every kernel does around its own work.
#pragma once

#include "../contract/registry.h"
#include "../primitives/arithmetic_mode.h"
#include "../primitives/operands.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// Each file in strategies/ has an overload of Run for each of its tiling structs. This declaration
// only tells the compiler that Run is a template, so that those files may be included later.
template <typename T>
SCATTER_INLINE void Run() = delete;

template <typename T, typename Tiling>
SCATTER_INLINE void RunKernel(const Operands& operands, const Tiling& tiling) {
  // First, so that the mode is put back only once TPipe has waited for every pipe.
  const ArithmeticMode mode;
  AscendC::TPipe pipe;
  Run<T>(operands, tiling);
  AscendC::ResetMask();  // The next kernel on this core may expect a full mask.
}

template <DType kDType>
struct ElementTypeOf;

#define ASCEND_SCATTER_ROW(id, name, T, ...) \
  template <>                                \
  struct ElementTypeOf<DType::id> {          \
    using Type = T;                          \
  };
ASCEND_SCATTER_DTYPES(ASCEND_SCATTER_ROW)
#undef ASCEND_SCATTER_ROW

}  // namespace ascend_scatter
