// Host code that picks the build of a kernel for a data type. Each pair of a kernel and a type is
// its own function on the device, because jumps there reach only so far.
#pragma once

#include <type_traits>

#include "../contract/registry.h"

namespace ascend_scatter {

// Calls `launch(constant)`, where `constant.value` is `dtype` as a plain number, which is how a
// kernel's template takes it. Only the types in kTypes are compiled, and the host asks for no
// other.
template <uint32_t kTypes, typename Launch>
void WithDType(DType dtype, const Launch& launch) {
#define ASCEND_SCATTER_CASE(id, ...)                                              \
  if constexpr ((kTypes & kTypeSet<DType::id>) != 0) {                            \
    if (dtype == DType::id)                                                       \
      launch(std::integral_constant<int32_t, static_cast<int32_t>(DType::id)>()); \
  }
  ASCEND_SCATTER_DTYPES(ASCEND_SCATTER_CASE)
#undef ASCEND_SCATTER_CASE
}

}  // namespace ascend_scatter
