// What each tiling key of the CANN package runs, in the binary for data of type Declared.
#pragma once

#include <type_traits>

#include "contract/tiling.h"
#include "dispatch.h"
#include "element.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename Declared>
struct PackageKernels {
  using Own = std::conditional_t<std::is_same<Declared, bool>::value, uint8_t, Declared>;
  using Integer = std::make_signed_t<typename Element<Own>::Bits>;

  template <Strategy kStrategy, typename T = Own>
  __aicore__ static inline void Run(const Operands& operands, const ScatterTiling& tiling) {
    ScatterAs<kStrategy, T>(operands, tiling);
  }

  // The host never asks this of data that has that type already.
  template <Strategy kStrategy>
  __aicore__ static inline void RunAsInteger(const Operands& operands,
                                             const ScatterTiling& tiling) {
    if constexpr (!std::is_same<Own, Integer>::value) Run<kStrategy, Integer>(operands, tiling);
  }
};

}  // namespace ascend_scatter
