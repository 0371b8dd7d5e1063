// The device compiler's keywords and scalar types.
#pragma once

#include <cstdint>
#include <type_traits>

#include "chip/number_formats.h"

#define __global__
#define __vector__
// tests/support/device_compiler.py defines these two itself, to check the rules of device C++.
#ifndef __aicore__
#define __aicore__
#define __gm__
#endif
#define GM_ADDR __gm__ uint8_t*

// The scalar unit converts half to and from float, but has no arithmetic on it.
class half {
 public:
  half() = default;

  template <typename T, typename = std::enable_if_t<std::is_same_v<T, float>>>
  explicit half(T value)
      : bits_(static_cast<uint16_t>(
            chip::Float16Format::Encode(chip::Float32Format::Decode(chip::BitCast<uint32_t>(value)),
                                        chip::Rounding::kTiesToEven))) {}

  template <typename T, typename = std::enable_if_t<std::is_same_v<T, float>>>
  explicit operator T() const {
    return chip::BitCast<float>(chip::Float32Format::Encode(chip::Float16Format::Decode(bits_),
                                                            chip::Rounding::kTiesToEven));
  }

 private:
  uint16_t bits_;
};

// Has no scalar operations, since even a cast to or from float aborts the device compiler.
class bfloat16_t {
  [[maybe_unused]] uint16_t bits_;
};

namespace sim {

template <typename T, typename... Allowed>
inline constexpr bool kIsOneOf = (std::is_same_v<T, Allowed> || ...);

template <typename T>
inline constexpr bool kIsArithmeticType = kIsOneOf<T, int16_t, half, int32_t, float>;

template <typename T>
inline constexpr bool kIsWordType =
    kIsArithmeticType<T> || kIsOneOf<T, uint16_t, bfloat16_t, uint32_t>;

template <typename T>
inline constexpr bool kIsStorageType =
    kIsWordType<T> || kIsOneOf<T, int8_t, uint8_t, int64_t, uint64_t>;

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == sizeof(uint32_t), uint32_t, uint16_t>;

}  // namespace sim
