#include "op_host/core/call/scalar.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <optional>
#include <type_traits>

#include "chip/number_formats.h"
#include "op_host/core/call/raw_types.h"
#include "op_host/core/errors.h"

namespace ascend_scatter {
namespace {

// torch rounds to float32 first, also on the way to a 16-bit type.
template <typename Format, typename Number>
std::optional<uint64_t> FloatBits(Number number) {
  const chip::Number largest = Format::Decode(Format::kInfinity - 1);
  const auto real = static_cast<double>(number);
  if (std::isfinite(real) &&
      std::abs(real) > std::ldexp(static_cast<double>(largest.magnitude), largest.exponent)) {
    return std::nullopt;
  }
  const auto bits = chip::BitCast<uint32_t>(static_cast<float>(number));
  return Format::Encode(chip::Float32Format::Decode(bits), chip::Rounding::kTiesToEven);
}

// A negative integer wraps into an unsigned type.
template <typename Integer>
std::optional<uint64_t> IntegerBits(int64_t number) {
  using Limits = std::numeric_limits<Integer>;
  const int64_t least = Limits::is_signed ? Limits::min() : -int64_t{Limits::max()};
  if (number < least || number > Limits::max()) return std::nullopt;
  return static_cast<std::make_unsigned_t<Integer>>(number);
}

template <typename Integer>
std::optional<uint64_t> IntegerBits(double number) {
  using Limits = std::numeric_limits<Integer>;
  // As a double, the largest int64 rounds up to 2^63, which does not fit.
  const bool fits = number >= static_cast<double>(Limits::min()) &&
                    number <= static_cast<double>(Limits::max()) && number < 0x1p63;
  return fits ? IntegerBits<Integer>(static_cast<int64_t>(number)) : std::nullopt;
}

template <typename Number>
std::optional<uint64_t> Convert(Number number, DType dtype) {
  switch (dtype) {
    case DType::kFloat16:
      return FloatBits<chip::Float16Format>(number);
    case DType::kFloat32:
      return FloatBits<chip::Float32Format>(number);
    case DType::kBFloat16:
      return FloatBits<chip::BFloat16Format>(number);
    case DType::kInt8:
      return IntegerBits<int8_t>(number);
    case DType::kUInt8:
      return IntegerBits<uint8_t>(number);
    case DType::kInt16:
      return IntegerBits<int16_t>(number);
    case DType::kInt32:
      return IntegerBits<int32_t>(number);
    case DType::kInt64:
      return IntegerBits<int64_t>(number);
    case DType::kBool:
      return number != 0 ? 1 : 0;
  }
  return std::nullopt;
}

std::optional<uint64_t> Float8Bits(double number, const Float8Format& format) {
  constexpr uint64_t kSign = 0x80;
  if (std::isnan(number)) return format.nan;
  const uint64_t sign = std::signbit(number) ? kSign : 0;
  if (std::isinf(number) && format.infinity != 0) return sign | format.infinity;
  if (std::abs(number) > format.largest) return std::nullopt;
  const float magnitude = std::abs(static_cast<float>(number));
  const int exponent = std::max(std::ilogb(magnitude), 1 - format.bias);
  // The leading 1 of a normal number adds 1 to the exponent's field.
  const uint64_t bits =
      (static_cast<uint64_t>(exponent + format.bias - 1) << format.fraction_bits) +
      static_cast<uint64_t>(std::nearbyint(std::ldexp(magnitude, format.fraction_bits - exponent)));
  return bits == 0 && format.nan == kSign ? 0 : sign | bits;
}

template <typename Number>
std::optional<uint64_t> UnsignedBits(Number number, DType integer) {
  if (integer == DType::kInt16) return IntegerBits<uint16_t>(number);
  if (integer == DType::kInt32) return IntegerBits<uint32_t>(number);
  if constexpr (std::is_floating_point_v<Number>) {
    if (!(number >= 0 && number < 0x1p64)) return std::nullopt;
  }
  return static_cast<uint64_t>(number);
}

// The imaginary part, which is 0, is the upper half of a complex number.
template <typename Number>
std::optional<uint64_t> Convert(Number number, const RawType& type, std::string_view name) {
  switch (type.number) {
    case RawNumber::kUnsigned:
      return UnsignedBits(number, type.integer);
    case RawNumber::kFloat64:
      return chip::BitCast<uint64_t>(static_cast<double>(number));
    case RawNumber::kComplex32:
      return Convert(number, DType::kFloat16);
    case RawNumber::kComplex64:
      return Convert(number, DType::kFloat32);
    case RawNumber::kFloat8:
      return Float8Bits(static_cast<double>(number), type.float8);
    case RawNumber::kNone:
      break;
  }
  Refuse(ErrorKind::kType, name, " is a number, but for dtype ", type.name, " must be a tensor");
}

}  // namespace

uint64_t BitsOf(const Scalar& scalar, const DTypeInfo& dtype, std::string_view name) {
  return std::visit(
      [&](auto number) {
        const RawType* raw = FindRawType(dtype.name);
        const std::optional<uint64_t> bits =
            raw != nullptr ? Convert(number, *raw, name) : Convert(number, dtype.id);
        if (bits) return *bits;
        Refuse(ErrorKind::kValue, name, " is ", std::setprecision(15), number,
               ", which does not fit ", dtype.name);
      },
      scalar);
}

}  // namespace ascend_scatter
