// Element-wise vector calls. All have their count form, and those with two inputs a repeat form.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <type_traits>

#include "sim/ascendc/tensor.h"
#include "sim/vector/repeats.h"

namespace AscendC {

struct BinaryRepeatParams {
  BinaryRepeatParams() = default;
  BinaryRepeatParams(const uint8_t dstBlkStrideIn, const uint8_t src0BlkStrideIn,
                     const uint8_t src1BlkStrideIn, const uint8_t dstRepStrideIn,
                     const uint8_t src0RepStrideIn, const uint8_t src1RepStrideIn)
      : dstBlkStride(dstBlkStrideIn),
        src0BlkStride(src0BlkStrideIn),
        src1BlkStride(src1BlkStrideIn),
        dstRepStride(dstRepStrideIn),
        src0RepStride(src0RepStrideIn),
        src1RepStride(src1RepStrideIn) {}

  uint8_t dstBlkStride = 1;
  uint8_t src0BlkStride = 1;
  uint8_t src1BlkStride = 1;
  uint8_t dstRepStride = 8;
  uint8_t src0RepStride = 8;
  uint8_t src1RepStride = 8;
};

}  // namespace AscendC

namespace sim {

// Integers wrap. half is computed in float, and rounded once.
template <typename Operation>
struct Wrapping {
  template <typename T>
  T operator()(T a, T b) const {
    using Wide = std::conditional_t<std::is_integral_v<T>, uint32_t, float>;
    return static_cast<T>(Operation{}(static_cast<Wide>(a), static_cast<Wide>(b)));
  }
};

// A NaN operand gives NaN, and -0 is less than +0.
template <bool kLargest>
struct Extreme {
  template <typename T>
  T operator()(T a, T b) const {
    if constexpr (std::is_integral_v<T>) {
      return (a > b) == kLargest ? a : b;
    } else {
      const auto x = static_cast<float>(a);
      const auto y = static_cast<float>(b);
      if (std::isnan(x) || std::isnan(y)) return std::isnan(x) ? a : b;
      const bool a_is_larger = x == y ? std::signbit(y) : x > y;
      return a_is_larger == kLargest ? a : b;
    }
  }
};

inline size_t CheckedCount(const Instruction& instruction, int64_t count) {
  instruction.RequireRange("count", count, 1, INT32_MAX);
  return static_cast<size_t>(count);
}

// Control bits make integers and half saturate. float never does.
template <typename T>
void RequireUnsaturated(const Instruction& instruction) {
  const ControlRegister& control = instruction.core().control();
  if (std::is_integral_v<T>) instruction.RequireMode(control.integers_wrap());
  if (std::is_same_v<T, half>) instruction.RequireMode(control.floats_keep_specials());
}

struct BinaryOperands {
  Span destination;
  Span first;
  Span second;
  size_t count;
};

inline BinaryOperands ClaimBinary(const Instruction& instruction, const View& destination,
                                  const View& first, const View& second, int32_t count,
                                  size_t element_bytes, const chip::VectorPrice& price) {
  const size_t elements = CheckedCount(instruction, count);
  const BinaryOperands operands = {instruction.WriteVector(destination, elements * element_bytes),
                                   instruction.ReadVector(first, elements * element_bytes),
                                   instruction.ReadVector(second, elements * element_bytes),
                                   elements};
  instruction.RequireSameOrDisjoint(operands.destination, operands.first);
  instruction.RequireSameOrDisjoint(operands.destination, operands.second);
  instruction.ChargeCountForm(price, operands.destination.bytes);
  return operands;
}

// Takes plain pointers and not Spans. The host compiler must assume that a store of bytes may
// change a Span, and would then not vectorise the loop.
template <typename To, typename From, typename Operation>
void Transform(uint8_t* out, const uint8_t* a, const uint8_t* b, size_t count,
               Operation operation) {
  for (size_t i = 0; i < count; ++i) {
    StoreAt<To>(out, i, operation(LoadAt<From>(a, i), LoadAt<From>(b, i)));
  }
}

template <typename T, typename Operation>
void Binary(const Instruction& instruction, const AscendC::LocalTensor<T>& destination,
            const AscendC::LocalTensor<T>& first, const AscendC::LocalTensor<T>& second,
            int32_t count, Operation operation,
            const chip::VectorPrice& price = CurrentPrices().two_inputs) {
  static_assert(kIsArithmeticType<T>, "A2/A3 vector arithmetic takes int16, half, int32 and float");
  RequireUnsaturated<T>(instruction);
  const auto [out, a, b, elements] = ClaimBinary(instruction, ViewOf(destination), ViewOf(first),
                                                 ViewOf(second), count, sizeof(T), price);
  SpreadPoison(out, a, b, elements);
  Transform<T, T>(out.data, a.data, b.data, elements, operation);
}

// The arguments of a repeat form. The first `mask` elements of each repeat take part.
struct Repeats {
  uint64_t mask;
  uint8_t count;
  AscendC::BinaryRepeatParams strides;
};

struct RepeatOperands {
  Blocks destination;
  Blocks first;
  Blocks second;
};

inline RepeatOperands ClaimRepeats(const Instruction& instruction, const View& destination,
                                   const View& first, const View& second, const Repeats& repeats,
                                   size_t element_bytes, bool may_accumulate) {
  const auto& [mask, count, strides] = repeats;
  const size_t full = kRepeatBytes / element_bytes;
  instruction.RequireRange("mask", static_cast<int64_t>(mask), 1, static_cast<int64_t>(full));
  const auto blocks = static_cast<uint32_t>(RoundUpToBlock(mask * element_bytes) / kBlockBytes);
  const RepeatOperands operands = {{instruction,
                                    Mode::kWrite,
                                    count,
                                    destination,
                                    {strides.dstBlkStride, strides.dstRepStride},
                                    blocks},
                                   {instruction,
                                    Mode::kRead,
                                    count,
                                    first,
                                    {strides.src0BlkStride, strides.src0RepStride},
                                    blocks},
                                   {instruction,
                                    Mode::kRead,
                                    count,
                                    second,
                                    {strides.src1BlkStride, strides.src1RepStride},
                                    blocks}};
  const auto& [out, a, b] = operands;
  const bool accumulates = may_accumulate && strides.dstRepStride == 0 &&
                           strides.src1RepStride == 0 && b.SameInRepeat(out, 0);
  RequireLegalOverlap(instruction, out, {&a, &b}, accumulates);
  ChargeRepeats(instruction,
                mask == full ? CurrentPrices().two_inputs_full_mask : CurrentPrices().two_inputs,
                count, {&out, &a, &b});
  // The library does not restore the mask.
  instruction.core().mask().LeavePartial(static_cast<uint32_t>(mask), instruction.access());
  return operands;
}

template <typename T, typename Operation>
void CombineBlock(const Span& out, const Span& first, const Span& second, size_t bytes,
                  Operation operation) {
  std::array<uint8_t, kBlockBytes> result{};
  Transform<T, T>(result.data(), first.data, second.data, kBlockBytes / sizeof(T), operation);
  std::memcpy(out.data, result.data(), bytes);
  if (out.poison == nullptr) return;
  SpreadPoison(out.Part(0, bytes), first.Part(0, bytes), second.Part(0, bytes), bytes / sizeof(T));
}

// The repeats take effect in order, which matters when they accumulate.
template <typename T, typename Operation>
void BinaryRepeats(const Instruction& instruction, const AscendC::LocalTensor<T>& destination,
                   const AscendC::LocalTensor<T>& first, const AscendC::LocalTensor<T>& second,
                   const Repeats& repeats, Operation operation) {
  static_assert(kIsArithmeticType<T>, "A2/A3 vector arithmetic takes int16, half, int32 and float");
  RequireUnsaturated<T>(instruction);
  const RepeatOperands operands =
      ClaimRepeats(instruction, ViewOf(destination), ViewOf(first), ViewOf(second), repeats,
                   sizeof(T), !std::is_same_v<T, int16_t>);
  operands.destination.ForEach([&](uint32_t repeat, uint32_t block) {
    const size_t left = repeats.mask * sizeof(T) - size_t{block} * kBlockBytes;
    CombineBlock<T>(operands.destination.At(repeat, block), operands.first.At(repeat, block),
                    operands.second.At(repeat, block), std::min<size_t>(left, kBlockBytes),
                    operation);
  });
}

template <typename T, typename Operation>
void Unary(const Instruction& instruction, const AscendC::LocalTensor<T>& destination,
           const AscendC::LocalTensor<T>& source, int32_t count, Operation operation) {
  const auto [out, in, same, elements] =
      ClaimBinary(instruction, ViewOf(destination), ViewOf(source), ViewOf(source), count,
                  sizeof(T), CurrentPrices().one_input);
  SpreadPoison(out, in, in, elements);
  Transform<T, T>(out.data, in.data, in.data, elements,
                  [=](T value, T /*same*/) { return operation(value); });
}

template <typename T, typename Operation>
void WithScalar(const Instruction& instruction, const AscendC::LocalTensor<T>& destination,
                const AscendC::LocalTensor<T>& source, T scalar, int32_t count,
                Operation operation) {
  static_assert(kIsArithmeticType<T>, "A2/A3 vector arithmetic takes int16, half, int32 and float");
  RequireUnsaturated<T>(instruction);
  Unary(instruction, destination, source, count, [=](T value) { return operation(value, scalar); });
}

template <typename T, typename Operation>
void Shift(const Instruction& instruction, const AscendC::LocalTensor<T>& destination,
           const AscendC::LocalTensor<T>& source, T bits, int32_t count, Operation operation) {
  instruction.RequireRange("shift", bits, 0, 8 * sizeof(T));
  Unary(instruction, destination, source, count,
        [=](T value) { return static_cast<T>(operation(int64_t{value}, bits)); });
}

}  // namespace sim

namespace AscendC {

#define SIM_BINARY_CALL(Name, operation)                                                           \
  template <typename T>                                                                            \
  void Name(const LocalTensor<T>& dstLocal, const LocalTensor<T>& src0Local,                       \
            const LocalTensor<T>& src1Local, const int32_t& calCount,                              \
            sim::Site site = sim::Site::Here()) {                                                  \
    sim::Binary({#Name, sim::Pipe::V, site}, dstLocal, src0Local, src1Local, calCount, operation); \
  }                                                                                                \
  template <typename T>                                                                            \
  void Name(const LocalTensor<T>& dstLocal, const LocalTensor<T>& src0Local,                       \
            const LocalTensor<T>& src1Local, uint64_t mask, const uint8_t repeatTimes,             \
            const BinaryRepeatParams& repeatParams, sim::Site site = sim::Site::Here()) {          \
    sim::BinaryRepeats({#Name, sim::Pipe::V, site}, dstLocal, src0Local, src1Local,                \
                       {mask, repeatTimes, repeatParams}, operation);                              \
  }

#define SIM_SCALAR_CALL(Name, operation)                                                          \
  template <typename T>                                                                           \
  void Name(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal, const T& scalarValue, \
            const int32_t& calCount, sim::Site site = sim::Site::Here()) {                        \
    sim::WithScalar({#Name, sim::Pipe::V, site}, dstLocal, srcLocal, scalarValue, calCount,       \
                    operation);                                                                   \
  }

SIM_BINARY_CALL(Add, sim::Wrapping<std::plus<>>{})
SIM_BINARY_CALL(Sub, sim::Wrapping<std::minus<>>{})
SIM_BINARY_CALL(Mul, sim::Wrapping<std::multiplies<>>{})
SIM_BINARY_CALL(Max, sim::Extreme<true>{})
SIM_BINARY_CALL(Min, sim::Extreme<false>{})
SIM_SCALAR_CALL(Adds, sim::Wrapping<std::plus<>>{})
SIM_SCALAR_CALL(Muls, sim::Wrapping<std::multiplies<>>{})
SIM_SCALAR_CALL(Maxs, sim::Extreme<true>{})
SIM_SCALAR_CALL(Mins, sim::Extreme<false>{})

#undef SIM_BINARY_CALL
#undef SIM_SCALAR_CALL

template <typename T>
void Div(const LocalTensor<T>& dstLocal, const LocalTensor<T>& src0Local,
         const LocalTensor<T>& src1Local, const int32_t& calCount,
         sim::Site site = sim::Site::Here()) {
  static_assert(sim::kIsOneOf<T, half, float>, "A2/A3 divide half and float only");
  sim::Binary({"Div", sim::Pipe::V, site}, dstLocal, src0Local, src1Local, calCount,
              sim::Wrapping<std::divides<>>{}, sim::CurrentPrices().divide);
}

template <typename T>
void And(const LocalTensor<T>& dstLocal, const LocalTensor<T>& src0Local,
         const LocalTensor<T>& src1Local, const int32_t& calCount,
         sim::Site site = sim::Site::Here()) {
  static_assert(sim::kIsOneOf<T, int16_t, uint16_t>,
                "on A2/A3 a 32-bit And processes half the elements; reinterpret as 16-bit");
  const sim::BinaryOperands operands = sim::ClaimBinary(
      {"And", sim::Pipe::V, site}, sim::ViewOf(dstLocal), sim::ViewOf(src0Local),
      sim::ViewOf(src1Local), calCount, sizeof(T), sim::CurrentPrices().two_inputs);
  const auto& [out, a, b, elements] = operands;
  for (size_t i = 0; i < out.bytes; ++i) {
    out.data[i] = a.data[i] & b.data[i];
    if (out.poison != nullptr) out.poison[i] = a.poison[i] | b.poison[i];
  }
}

template <typename T>
void ShiftLeft(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal, const T& scalarValue,
               const int32_t& calCount, sim::Site site = sim::Site::Here()) {
  static_assert(sim::kIsOneOf<T, uint16_t, uint32_t>,
                "a signed ShiftLeft is documented to keep the sign bit; use uint16 or uint32");
  sim::Shift({"ShiftLeft", sim::Pipe::V, site}, dstLocal, srcLocal, scalarValue, calCount,
             [](int64_t value, T bits) { return static_cast<uint64_t>(value) << bits; });
}

template <typename T>
void ShiftRight(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal,
                const T& scalarValue, const int32_t& calCount, sim::Site site = sim::Site::Here()) {
  static_assert(sim::kIsOneOf<T, int16_t, uint16_t, int32_t, uint32_t>,
                "A2/A3 shift 16-bit and 32-bit integers only");
  sim::Shift({"ShiftRight", sim::Pipe::V, site}, dstLocal, srcLocal, scalarValue, calCount,
             [](int64_t value, T bits) { return value >> bits; });
}

template <typename T>
void Duplicate(const LocalTensor<T>& dstLocal, const T& scalarValue, const int32_t& calCount,
               sim::Site site = sim::Site::Here()) {
  static_assert(sim::kIsWordType<T>, "A2/A3 Duplicate takes 16-bit and 32-bit types only");
  const sim::Instruction duplicate("Duplicate", sim::Pipe::V, site);
  const size_t count = sim::CheckedCount(duplicate, calCount);
  const sim::Span out = duplicate.WriteVector(sim::ViewOf(dstLocal), count * sizeof(T));
  duplicate.ChargeCountForm(sim::CurrentPrices().one_input, out.bytes);
  const T value = scalarValue;
  sim::Transform<T, T>(out.data, out.data, out.data, count,
                       [=](T /*old*/, T /*same*/) { return value; });
  out.MarkDefined();
}

}  // namespace AscendC
