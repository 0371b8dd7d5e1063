// What each tiling key of the CANN package runs, in the binary for data of type Declared.
#pragma once

#include <type_traits>

#include "../contract/launch.h"
#include "../contract/registry.h"
#include "../numerics/element.h"
#include "all_kernels.h"
#include "kernel_operator.h"
#include "run.h"

// The bytes of a ScatterTiling. For static shapes, CANN turns a tiling's bytes into a constexpr
// object, and C++ cannot do that for a type that holds a union.
struct ScatterTilingWords {
  uint64_t words[sizeof(ScatterTiling) / sizeof(uint64_t)];
};
static_assert(sizeof(ScatterTilingWords) == sizeof(ScatterTiling));

namespace ascend_scatter {

// The set of DTypes whose element type is T.
#define ASCEND_SCATTER_MEMBER(id, name, Type, ...) \
  | (std::is_same<T, Type>::value ? kTypeSet<DType::id> : 0)
template <typename T>
constexpr uint32_t kTypeSetOf = 0 ASCEND_SCATTER_DTYPES(ASCEND_SCATTER_MEMBER);
#undef ASCEND_SCATTER_MEMBER

// The host never picks a key whose function is empty.
template <typename Declared, uint32_t kKernelTypes>
struct PackageKernels {
  using Own = std::conditional_t<std::is_same<Declared, bool>::value, uint8_t, Declared>;
  using Integer = std::make_signed_t<typename Element<Own>::Bits>;

  template <typename Tiling>
  static SCATTER_INLINE void RunAsOwnType(const Operands& operands, const Tiling& tiling) {
    if constexpr ((kKernelTypes & kTypeSetOf<Own>) != 0) RunKernel<Own>(operands, tiling);
  }

  template <typename Tiling>
  static SCATTER_INLINE void RunAsInteger(const Operands& operands, const Tiling& tiling) {
    if constexpr (!std::is_same<Own, Integer>::value) {
      PackageKernels<Integer, kKernelTypes>::RunAsOwnType(operands, tiling);
    }
  }
};

}  // namespace ascend_scatter
