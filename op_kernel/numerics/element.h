// The types in which each element type is moved and worked on.
#pragma once

#include <cstdint>
#include <type_traits>

namespace ascend_scatter {

template <typename T>
struct Element {
  static constexpr bool kIsInteger = std::is_integral<T>::value;
  // half and bfloat16 have no scalar arithmetic, and must round only once.
  static constexpr bool kIsNarrowFloat = !kIsInteger && sizeof(T) == 2;

  using Bits =
      std::conditional_t<sizeof(T) <= 2, std::conditional_t<sizeof(T) == 1, uint8_t, uint16_t>,
                         std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;
  using Scalar = std::conditional_t<kIsInteger, T, float>;
};

}  // namespace ascend_scatter
