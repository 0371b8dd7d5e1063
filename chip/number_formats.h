// The number formats of the vector unit, and its rounding between them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>

namespace chip {

enum class Rounding : uint8_t { kTiesToEven, kFloor, kCeil, kTiesAway, kTruncate, kToOdd };

template <typename To, typename From>
To BitCast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

// magnitude * 2^exponent, which holds any source value exactly.
struct Number {
  enum class Kind : uint8_t { kFinite, kInfinite, kNan };
  Kind kind;
  bool negative;
  uint64_t magnitude;  // For a NaN, its payload, aligned to the top bit.
  int exponent;
};

inline uint64_t ShiftRightRounded(const Number& number, int shift, Rounding rounding) {
  constexpr uint64_t kHalf = uint64_t{1} << 63U;
  if (shift <= 0) return number.magnitude << -shift;
  const uint64_t kept = shift < 64 ? number.magnitude >> shift : 0;
  const uint64_t lost =
      shift <= 64 ? number.magnitude << (64 - shift) : uint64_t{number.magnitude != 0};
  if (lost == 0) return kept;
  switch (rounding) {
    case Rounding::kTiesToEven:
      return kept + uint64_t{lost > kHalf || (lost == kHalf && (kept & 1U) != 0)};
    case Rounding::kTiesAway:
      return kept + uint64_t{lost >= kHalf};
    case Rounding::kFloor:
      return kept + uint64_t{number.negative};
    case Rounding::kCeil:
      return kept + uint64_t{!number.negative};
    case Rounding::kToOdd:
      return kept | 1U;
    case Rounding::kTruncate:
      break;
  }
  return kept;
}

inline int BitWidth(uint64_t value) { return value == 0 ? 0 : 64 - __builtin_clzll(value); }

template <int kExponentBits, int kFractionBits>
struct FloatFormat {
  static constexpr uint32_t kSign = 1U << (kExponentBits + kFractionBits);
  static constexpr uint32_t kOne = 1U << kFractionBits;
  static constexpr uint32_t kInfinity = kSign - kOne;
  static constexpr int kSubnormalExponent = 2 - (1 << (kExponentBits - 1)) - kFractionBits;

  static Number Decode(uint32_t bits) {
    const bool negative = (bits & kSign) != 0;
    const uint64_t fraction = bits & (kOne - 1);
    const int field = static_cast<int>((bits & kInfinity) >> kFractionBits);
    if ((bits & kInfinity) == kInfinity) {
      const auto kind = fraction == 0 ? Number::Kind::kInfinite : Number::Kind::kNan;
      return {kind, negative, fraction << (64 - kFractionBits), 0};
    }
    if (field == 0) return {Number::Kind::kFinite, negative, fraction, kSubnormalExponent};
    return {Number::Kind::kFinite, negative, fraction | kOne, kSubnormalExponent + field - 1};
  }

  static uint32_t Encode(const Number& number, Rounding rounding) {
    const uint32_t sign = number.negative ? kSign : 0;
    if (number.kind == Number::Kind::kInfinite) return sign | kInfinity;
    if (number.kind == Number::Kind::kNan) {
      return sign | kInfinity | (kOne >> 1U) |
             static_cast<uint32_t>(number.magnitude >> (64 - kFractionBits));
    }
    if (number.magnitude == 0) return sign;
    const int last_place = std::max(
        kSubnormalExponent, number.exponent + BitWidth(number.magnitude) - kFractionBits - 1);
    // The leading 1 bit, and any carry from rounding, overflow into the exponent field. That gives
    // the right exponent.
    const uint64_t bits =
        (static_cast<uint64_t>(last_place - kSubnormalExponent) << kFractionBits) +
        ShiftRightRounded(number, last_place - number.exponent, rounding);
    if (bits < kInfinity) return sign | static_cast<uint32_t>(bits);
    const Rounding outwards = number.negative ? Rounding::kFloor : Rounding::kCeil;
    const bool overflows = rounding == Rounding::kTiesToEven || rounding == Rounding::kTiesAway ||
                           rounding == outwards;
    return sign | (overflows ? kInfinity : kInfinity - 1);
  }
};

using Float16Format = FloatFormat<5, 10>;
using BFloat16Format = FloatFormat<8, 7>;
using Float32Format = FloatFormat<8, 23>;

inline Number DecodeInteger(int64_t value) {
  const auto bits = static_cast<uint64_t>(value);
  return {Number::Kind::kFinite, value < 0, value < 0 ? 0 - bits : bits, 0};
}

// Saturates, and turns NaN into 0.
template <typename Integer>
Integer EncodeInteger(const Number& number, Rounding rounding) {
  using Limits = std::numeric_limits<Integer>;
  if (number.kind == Number::Kind::kNan) return 0;
  const Integer limit = number.negative ? Limits::min() : Limits::max();
  if (number.kind == Number::Kind::kInfinite || BitWidth(number.magnitude) + number.exponent > 64) {
    return limit;
  }
  const uint64_t magnitude = ShiftRightRounded(number, -number.exponent, rounding);
  if (magnitude >= DecodeInteger(limit).magnitude) return limit;
  return static_cast<Integer>(number.negative ? 0 - magnitude : magnitude);
}

}  // namespace chip
