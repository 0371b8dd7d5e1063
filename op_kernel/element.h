// The types in which each element type is moved and worked on.
#pragma once

#include <type_traits>

#include "buffers.h"
#include "kernel_operator.h"
#include "sync.h"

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
  // The vector unit has no 8-bit arithmetic, and none on int64 at all.
  using Vector = std::conditional_t<sizeof(T) == 1, int16_t, Scalar>;
};

template <typename To, typename From>
__aicore__ inline void Convert(const LocalTensor<To>& destination, const LocalTensor<From>& source,
                               AscendC::RoundMode mode, uint32_t count) {
  AscendC::Cast(destination, source, mode, count);
  VectorBarrier();
}

template <typename To, typename From>
__aicore__ inline void ConvertExactly(const LocalTensor<To>& destination,
                                      const LocalTensor<From>& source, uint32_t count) {
  Convert(destination, source, AscendC::RoundMode::CAST_NONE, count);
}

// CAST_NONE would do for half, but float to bfloat16 emits no instruction in that mode.
template <typename To, typename From>
__aicore__ inline void ConvertToNearest(const LocalTensor<To>& destination,
                                        const LocalTensor<From>& source, uint32_t count) {
  Convert(destination, source, AscendC::RoundMode::CAST_RINT, count);
}

}  // namespace ascend_scatter
