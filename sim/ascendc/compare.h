// Making bit masks, and selecting by them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <type_traits>

#include "sim/ascendc/arithmetic.h"
#include "sim/ascendc/tensor.h"
#include "sim/vector/masks.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace sim {

// A NaN operand gives false in every mode, NE too.
template <typename Use>
void WithRelation(AscendC::CMPMODE mode, Use use) {
  switch (mode) {
    case AscendC::CMPMODE::LT:
      return use(std::less<>());
    case AscendC::CMPMODE::GT:
      return use(std::greater<>());
    case AscendC::CMPMODE::EQ:
      return use(std::equal_to<>());
    case AscendC::CMPMODE::LE:
      return use(std::less_equal<>());
    case AscendC::CMPMODE::GE:
      return use(std::greater_equal<>());
    case AscendC::CMPMODE::NE:
      return use([](auto a, auto b) { return a < b || b < a; });
  }
}

// `second` gives the right-hand value of element i, and `second_view` is where it reads, if in UB.
template <typename T, typename Second>
void CompareInto(const Instruction& compare, const chip::VectorPrice& price,
                 const View& destination, const View& first, const View& second_view, Second second,
                 AscendC::CMPMODE mode, uint32_t count) {
  static_assert(kIsOneOf<T, half, float, int32_t>, "A2/A3 compare half, float and int32 only");
  const size_t bytes = CheckedCount(compare, count) * sizeof(T);
  if (std::is_integral_v<T> && mode != AscendC::CMPMODE::EQ) {
    compare.Refuse(kBadParameter, "compares int32 at ", UbAddress(first.address),
                   " in a mode other than EQ, the only one that A2/A3 have");
  }
  if (bytes % kRepeatBytes != 0) {
    compare.Refuse(kBadParameter, "covers ", bytes, " bytes at ", UbAddress(first.address),
                   "; hardware skips what is not a whole ", kRepeatBytes);
  }
  if (std::is_same_v<T, half>) RequireUnsaturated<T>(compare);
  // No manual promises that the rest of the mask's last block keeps its value.
  const Span blocks = compare.WriteVector(destination, RoundUpToBlock(count / 8));
  const Span out = blocks.Part(0, count / 8);
  const Span a = compare.ReadVector(first, bytes);
  const Span b = compare.ReadVector(second_view, bytes);
  compare.RequireDisjoint(blocks, a);
  compare.RequireDisjoint(blocks, b);
  compare.core().mask().RequireAtLeast(kRepeatBytes / sizeof(T), compare.access());
  compare.Charge(price.ForBytes(bytes));
  blocks.Part(out.bytes, blocks.bytes - out.bytes).Poison();
  using Value = std::conditional_t<std::is_integral_v<T>, T, float>;
  WithRelation(mode, [=](auto holds) {
    FillBits(out.data, count, [=](size_t i) {
      return holds(static_cast<Value>(a.Load<T>(i)), static_cast<Value>(second(b, i)));
    });
  });
  out.MarkDefined();
  if (!a.HasPoison() && !b.HasPoison()) return;
  FillBits(out.poison, count,
           [=](size_t i) { return (a.PoisonOf<BitsOf<T>>(i) | b.PoisonOf<BitsOf<T>>(i)) != 0; });
}

template <typename Bits>
void Blend(uint8_t* out, const uint8_t* mask, const uint8_t* if_set, const uint8_t* if_clear,
           size_t count) {
  ForEachBit(mask, count, [=](size_t i, bool set) {
    const Bits a = LoadAt<Bits>(if_set, i);
    const Bits b = LoadAt<Bits>(if_clear, i);
    StoreAt(out, i, set ? a : b);
  });
}

template <typename T, typename U>
void PrepareSelect(const Instruction& select, AscendC::SELMODE mode) {
  static_assert(kIsOneOf<T, half, float>, "A2/A3 select half and float only");
  static_assert(std::is_unsigned_v<U>, "Select takes an unsigned mask");
  if (mode != AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE) {
    select.Refuse(kNotModelled, "is modelled in VSEL_TENSOR_TENSOR_MODE");
  }
  // The library's Select has barriers inside. They cost time here, but they order nothing, so that
  // a kernel cannot rely on them.
  for (int step = 0; step < chip::kStepsBeforeSelect; ++step) {
    select.Charge(CurrentPrices().one_input.least);
    select.core().timing().Barrier(Pipe::V);
  }
}

// Each repeat takes the next bits of the mask, whatever the strides are.
template <typename Bits>
void BlendRepeats(const RepeatOperands& operands, const Span& bits) {
  constexpr size_t kElements = kBlockBytes / sizeof(Bits);
  operands.destination.ForEach([&](uint32_t repeat, uint32_t block) {
    const uint8_t* const mask = bits.data + (repeat * kRepeatBlocks + block) * kElements / 8;
    const Span out = operands.destination.At(repeat, block);
    const Span a = operands.first.At(repeat, block);
    const Span b = operands.second.At(repeat, block);
    Blend<Bits>(out.data, mask, a.data, b.data, kElements);
    if (out.poison != nullptr) Blend<Bits>(out.poison, mask, a.poison, b.poison, kElements);
  });
}

}  // namespace sim

namespace AscendC {

inline void ResetMask(sim::Site site = sim::Site::Here()) {
  sim::Core& core = sim::Core::Enter(site);
  core.timing().Issue();
  core.mask().Reset();
}

template <typename T, typename U>
void Compare(const LocalTensor<U>& dstLocal, const LocalTensor<T>& src0Local,
             const LocalTensor<T>& src1Local, CMPMODE cmpMode, uint32_t calCount,
             sim::Site site = sim::Site::Here()) {
  static_assert(std::is_same_v<U, uint8_t>, "Compare writes a uint8 mask");
  sim::CompareInto<T>(
      {"Compare", sim::Pipe::V, site}, sim::CurrentPrices().compare, sim::ViewOf(dstLocal),
      sim::ViewOf(src0Local), sim::ViewOf(src1Local),
      [](const sim::Span& span, size_t i) { return span.Load<T>(i); }, cmpMode, calCount);
}

template <typename T, typename U>
void CompareScalar(const LocalTensor<U>& dstLocal, const LocalTensor<T>& src0Local,
                   const T src1Scalar, CMPMODE cmpMode, uint32_t calCount,
                   sim::Site site = sim::Site::Here()) {
  static_assert(std::is_same_v<U, uint8_t>, "CompareScalar writes a uint8 mask");
  sim::CompareInto<T>(
      {"CompareScalar", sim::Pipe::V, site}, sim::CurrentPrices().compare_scalar,
      sim::ViewOf(dstLocal), sim::ViewOf(src0Local), sim::ViewOf(src0Local),
      [=](const sim::Span& /*span*/, size_t /*i*/) { return src1Scalar; }, cmpMode, calCount);
}

template <typename T, typename U>
void Select(const LocalTensor<T>& dstLocal, const LocalTensor<U>& selMask,
            const LocalTensor<T>& src0Local, const LocalTensor<T>& src1Local, SELMODE selMode,
            uint32_t calCount, sim::Site site = sim::Site::Here()) {
  const sim::Instruction select("Select", sim::Pipe::V, site);
  sim::PrepareSelect<T, U>(select, selMode);
  const size_t count = sim::CheckedCount(select, calCount);
  const sim::Span out = select.WriteVector(sim::ViewOf(dstLocal), count * sizeof(T));
  const sim::Span bits = select.ReadVector(sim::ViewOf(selMask), (count + 7) / 8);
  const sim::Span a = select.ReadVector(sim::ViewOf(src0Local), out.bytes);
  const sim::Span b = select.ReadVector(sim::ViewOf(src1Local), out.bytes);
  select.RequireDisjoint(out, bits);
  select.RequireSameOrDisjoint(out, a);
  select.RequireSameOrDisjoint(out, b);
  select.ChargeCountForm(sim::CurrentPrices().two_inputs, out.bytes);
  sim::Blend<sim::BitsOf<T>>(out.data, bits.data, a.data, b.data, count);
  if (a.HasPoison() || b.HasPoison()) {
    sim::Blend<sim::BitsOf<T>>(out.poison, bits.data, a.poison, b.poison, count);
  } else {
    out.MarkDefined();
  }
  sim::SpreadPoisonOfMask(out, bits, sizeof(T));
}

template <typename T, typename U>
void Select(const LocalTensor<T>& dstLocal, const LocalTensor<U>& selMask,
            const LocalTensor<T>& src0Local, const LocalTensor<T>& src1Local, SELMODE selMode,
            uint64_t mask, uint8_t repeatTimes, const BinaryRepeatParams& repeatParams,
            sim::Site site = sim::Site::Here()) {
  const sim::Instruction select("Select", sim::Pipe::V, site);
  sim::PrepareSelect<T, U>(select, selMode);
  if (mask != sim::kRepeatBytes / sizeof(T)) {
    select.Refuse(sim::kNotModelled, "is modelled for whole repeats");
  }
  const sim::RepeatOperands operands = sim::ClaimRepeats(
      select, sim::ViewOf(dstLocal), sim::ViewOf(src0Local), sim::ViewOf(src1Local),
      {mask, repeatTimes, repeatParams}, sizeof(T), false);
  const sim::Span bits = select.ReadVector(sim::ViewOf(selMask), mask * repeatTimes / 8);
  sim::RequireDisjoint(select, operands.destination, bits);
  sim::RequireDefinedBits(select, bits, mask * repeatTimes);
  sim::BlendRepeats<sim::BitsOf<T>>(operands, bits);
}

}  // namespace AscendC
