#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "chip/number_formats.h"
#include "sim/ascendc/arithmetic.h"
#include "sim/ascendc/tensor.h"

namespace AscendC {

enum class RoundMode : uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
};

}  // namespace AscendC

namespace sim {

// The rounding modes that A2/A3 allow for a conversion, as one bit per RoundMode, lowest first.
// int32 to half is left out, because it is scaled by a register that is not modelled.
template <typename To, typename From>
constexpr unsigned CastModes() {
  constexpr unsigned kNone = 0b0000001;
  constexpr unsigned kFive = 0b0111110;
  constexpr unsigned kOdd = 0b1000000;
  constexpr auto to = [](bool listed, unsigned modes) { return listed ? modes : 0U; };
  if (kIsOneOf<From, int8_t, uint8_t>) return to(kIsOneOf<To, half>, kNone);
  if (kIsOneOf<From, int16_t>) {
    return to(kIsOneOf<To, half>, kFive) | to(kIsOneOf<To, half, float>, kNone);
  }
  if (kIsOneOf<From, half>) {
    return to(kIsOneOf<To, int8_t, uint8_t, int16_t, int32_t>, kFive) |
           to(kIsOneOf<To, int8_t, uint8_t, float>, kNone);
  }
  if (kIsOneOf<From, bfloat16_t>) {
    return to(kIsOneOf<To, int32_t>, kFive) | to(kIsOneOf<To, float>, kNone);
  }
  if (kIsOneOf<From, int32_t>) {
    return to(kIsOneOf<To, float>, kFive) | to(kIsOneOf<To, int16_t, int64_t, float>, kNone);
  }
  if (kIsOneOf<From, float>) {
    return to(kIsOneOf<To, half, bfloat16_t, int16_t, int32_t, int64_t>, kFive) |
           to(kIsOneOf<To, half>, kNone | kOdd);
  }
  if (kIsOneOf<From, int64_t>) {
    return to(kIsOneOf<To, float>, kFive) | to(kIsOneOf<To, int32_t>, kNone);
  }
  return 0;
}

constexpr chip::Rounding RoundingOf(AscendC::RoundMode mode) {
  return static_cast<chip::Rounding>(std::max(static_cast<int>(mode), 1) - 1);
}

template <typename T>
using FormatOf = std::conditional_t<
    kIsOneOf<T, float>, chip::Float32Format,
    std::conditional_t<kIsOneOf<T, half>, chip::Float16Format, chip::BFloat16Format>>;

template <typename To, typename From>
To Convert(From value, chip::Rounding rounding) {
  if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) {
    using Limits = std::numeric_limits<To>;
    return static_cast<To>(std::clamp<int64_t>(value, Limits::min(), Limits::max()));
  } else if constexpr (std::is_integral_v<To>) {
    return chip::EncodeInteger<To>(FormatOf<From>::Decode(chip::BitCast<BitsOf<From>>(value)),
                                   rounding);
  } else {
    chip::Number number{};
    if constexpr (std::is_integral_v<From>) {
      number = chip::DecodeInteger(value);
    } else {
      number = FormatOf<From>::Decode(chip::BitCast<BitsOf<From>>(value));
    }
    return chip::BitCast<To>(static_cast<BitsOf<To>>(FormatOf<To>::Encode(number, rounding)));
  }
}

}  // namespace sim

namespace AscendC {

template <typename T1, typename T2>
void Cast(const LocalTensor<T1>& dstLocal, const LocalTensor<T2>& srcLocal,
          const RoundMode& round_mode, const uint32_t calCount,
          sim::Site site = sim::Site::Here()) {
  constexpr unsigned kModes = sim::CastModes<T1, T2>();
  static_assert(kModes != 0, "A2/A3 have no Cast between these types, or it is not modelled");
  const sim::Instruction cast("Cast", sim::Pipe::V, site);
  if (((kModes >> static_cast<unsigned>(round_mode)) & 1U) == 0) {
    cast.Refuse(sim::kBadParameter, "has a round mode that A2/A3 lack for these types; hardware ",
                "would leave ", sim::UbAddress(sim::ViewOf(dstLocal).address), " unwritten");
  }
  const sim::ControlRegister& control = cast.core().control();
  cast.RequireMode(std::is_integral_v<T1> ? control.integer_casts_saturate()
                                          : sizeof(T1) != 2 || control.floats_keep_specials());
  const size_t count = sim::CheckedCount(cast, calCount);
  const sim::Span out = cast.WriteVector(sim::ViewOf(dstLocal), count * sizeof(T1));
  const sim::Span in = cast.ReadVector(sim::ViewOf(srcLocal), count * sizeof(T2));
  cast.RequireSameOrDisjoint(out, in);
  cast.ChargeCountForm(sim::CurrentPrices().one_input, std::max(out.bytes, in.bytes));
  sim::SpreadPoison(out, in, in, count);
  const chip::Rounding rounding = sim::RoundingOf(round_mode);
  sim::Transform<T1, T2>(out.data, in.data, in.data, count,
                         [=](T2 value, T2 /*same*/) { return sim::Convert<T1>(value, rounding); });
}

}  // namespace AscendC
