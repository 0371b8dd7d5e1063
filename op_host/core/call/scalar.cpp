#include "op_host/core/call/scalar.h"

#include <cmath>
#include <iomanip>
#include <limits>
#include <optional>
#include <type_traits>

#include "chip/number_formats.h"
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

}  // namespace

uint64_t BitsOf(const Scalar& scalar, const DTypeInfo& dtype, std::string_view name) {
  return std::visit(
      [&](auto number) {
        if (const std::optional<uint64_t> bits = Convert(number, dtype.id)) return *bits;
        Refuse(ErrorKind::kValue, name, " is ", std::setprecision(15), number,
               ", which does not fit ", dtype.name);
      },
      scalar);
}

}  // namespace ascend_scatter
