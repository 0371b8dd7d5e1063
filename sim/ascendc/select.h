// Comparing, compacting and gathering.
#pragma once

#include <cstdint>
#include <functional>
#include <type_traits>

#include "sim/ascendc/arithmetic.h"
#include "sim/ascendc/tensor.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };

struct GatherMaskParams {
  GatherMaskParams() = default;
  GatherMaskParams(const uint8_t src0BlockStrideIn, const uint16_t repeatTimesIn,
                   const uint16_t src0RepeatStrideIn, const uint8_t src1RepeatStrideIn)
      : src0BlockStride(src0BlockStrideIn),
        repeatTimes(repeatTimesIn),
        src0RepeatStride(src0RepeatStrideIn),
        src1RepeatStride(src1RepeatStrideIn) {}

  uint8_t src0BlockStride = 1;
  uint16_t repeatTimes = 0;
  uint16_t src0RepeatStride = 8;
  uint8_t src1RepeatStride = 8;
};

}  // namespace AscendC

namespace sim {

inline bool Bit(const uint8_t* bits, size_t index) {
  return ((bits[index / 8] >> (index % 8)) & 1U) != 0;
}

template <typename Predicate>
void FillBits(uint8_t* bits, size_t bytes, Predicate predicate) {
  for (size_t byte = 0; byte < bytes; ++byte) {
    unsigned packed = 0;
    for (unsigned bit = 0; bit < 8; ++bit) packed |= unsigned{predicate(byte * 8 + bit)} << bit;
    bits[byte] = static_cast<uint8_t>(packed);
  }
}

// A NaN operand gives false in every mode, NE too.
inline bool Holds(AscendC::CMPMODE mode, float a, float b) {
  using AscendC::CMPMODE;
  const bool if_less = mode == CMPMODE::LT || mode == CMPMODE::LE || mode == CMPMODE::NE;
  const bool if_equal = mode == CMPMODE::EQ || mode == CMPMODE::LE || mode == CMPMODE::GE;
  const bool if_greater = mode == CMPMODE::GT || mode == CMPMODE::GE || mode == CMPMODE::NE;
  return (if_less && a < b) || (if_equal && a == b) || (if_greater && a > b);
}

// `second` gives the right-hand value of element i, and `second_view` is where it reads, if in UB.
template <typename T, typename Second>
void CompareInto(const char* call, const View& destination, const View& first,
                 const View& second_view, Second second, AscendC::CMPMODE mode, uint32_t count) {
  static_assert(kIsOneOf<T, half, float, int32_t>, "A2/A3 compare half, float and int32 only");
  const Instruction compare(call, Pipe::V);
  const size_t bytes = CheckedCount(compare, count) * sizeof(T);
  if (std::is_integral_v<T> && mode != AscendC::CMPMODE::EQ) {
    compare.Refuse(kBadParameter, "compares int32 at ", UbAddress(first.address),
                   " in a mode other than EQ, the only one that A2/A3 have");
  }
  if (bytes % kRepeatBytes != 0) {
    compare.Refuse(kBadParameter, "covers ", bytes, " bytes at ", UbAddress(first.address),
                   "; hardware skips what is not a whole ", kRepeatBytes);
  }
  const Span out = compare.WriteVector(destination, count / 8);
  const Span a = compare.ReadVector(first, bytes);
  const Span b = compare.ReadVector(second_view, bytes);
  compare.RequireDisjoint(out, a);
  compare.RequireDisjoint(out, b);
  FillBits(out.data, out.bytes, [&](size_t i) {
    if constexpr (std::is_integral_v<T>) {
      return a.Load<T>(i) == second(b, i);
    } else {
      return Holds(mode, static_cast<float>(a.Load<T>(i)), static_cast<float>(second(b, i)));
    }
  });
  out.MarkDefined();
  if (!a.HasPoison() && !b.HasPoison()) return;
  FillBits(out.poison, out.bytes, [&](size_t i) {
    return a.Part(i * sizeof(T), sizeof(T)).HasPoison() ||
           b.Part(i * sizeof(T), sizeof(T)).HasPoison();
  });
}

inline void RequireDefinedBits(const Instruction& instruction, const Span& bits, size_t count) {
  if (bits.poison == nullptr) return;
  constexpr const char* kUse = "as a selection mask";
  instruction.RequireDefined(bits.Part(0, count / 8), kUse);
  for (size_t i = count / 8 * 8; i < count; ++i) {
    if (Bit(bits.poison, i)) instruction.RequireDefined(bits.Part(i / 8, 1), kUse);
  }
}

}  // namespace sim

namespace AscendC {

template <typename T, typename U>
void Compare(const LocalTensor<U>& dstLocal, const LocalTensor<T>& src0Local,
             const LocalTensor<T>& src1Local, CMPMODE cmpMode, uint32_t calCount) {
  static_assert(std::is_same_v<U, uint8_t>, "Compare writes a uint8 mask");
  sim::CompareInto<T>(
      "Compare", sim::ViewOf(dstLocal), sim::ViewOf(src0Local), sim::ViewOf(src1Local),
      [](const sim::Span& span, size_t i) { return span.Load<T>(i); }, cmpMode, calCount);
}

template <typename T, typename U>
void CompareScalar(const LocalTensor<U>& dstLocal, const LocalTensor<T>& src0Local,
                   const T src1Scalar, CMPMODE cmpMode, uint32_t calCount) {
  static_assert(std::is_same_v<U, uint8_t>, "CompareScalar writes a uint8 mask");
  sim::CompareInto<T>(
      "CompareScalar", sim::ViewOf(dstLocal), sim::ViewOf(src0Local), sim::ViewOf(src0Local),
      [=](const sim::Span& /*span*/, size_t /*i*/) { return src1Scalar; }, cmpMode, calCount);
}

template <typename T, typename U>
void GatherMask(const LocalTensor<T>& dstLocal, const LocalTensor<T>& src0Local,
                const LocalTensor<U>& src1Pattern, const bool reduceMode, const uint32_t mask,
                const GatherMaskParams& gatherMaskParams, uint64_t& rsvdCnt) {
  static_assert(sim::kIsWordType<T>, "A2/A3 GatherMask takes 16-bit and 32-bit types only");
  static_assert(std::is_same_v<U, std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>>,
                "GatherMask's pattern is unsigned and as wide as the data");
  const sim::Instruction gather("GatherMask", sim::Pipe::V);
  if (!reduceMode || gatherMaskParams.repeatTimes != 1 || gatherMaskParams.src0BlockStride != 1) {
    gather.Refuse(sim::kNotModelled, "is modelled for one contiguous repeat in counter mode");
  }
  const size_t count = sim::CheckedCount(gather, mask);
  // What hardware leaves past the kept elements is undefined, so all of it counts as written.
  const sim::Span out =
      gather.WriteVector(sim::ViewOf(dstLocal), sim::RoundUpToBlock(count * sizeof(T)));
  const sim::Span in = gather.ReadVector(sim::ViewOf(src0Local), count * sizeof(T));
  const sim::Span bits = gather.ReadVector(sim::ViewOf(src1Pattern), (count + 7) / 8);
  gather.RequireDisjoint(out, in);
  gather.RequireDisjoint(out, bits);
  sim::RequireDefinedBits(gather, bits, count);
  size_t kept_bytes = 0;
  for (size_t i = 0; i < count; ++i) {
    out.Part(kept_bytes, sizeof(T)).CopyFrom(in.Part(i * sizeof(T), sizeof(T)));
    kept_bytes += sim::Bit(bits.data, i) ? sizeof(T) : 0;
  }
  out.Part(kept_bytes, out.bytes - kept_bytes).Poison();
  rsvdCnt = kept_bytes / sizeof(T);
}

template <typename T>
void Gather(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal,
            const LocalTensor<uint32_t>& srcOffsetLocal, const uint32_t srcBaseAddr,
            const uint32_t count) {
  static_assert(sim::kIsWordType<T>, "A2/A3 Gather takes 16-bit and 32-bit types only");
  const sim::Instruction gather("Gather", sim::Pipe::V);
  // The library keeps the number of whole repeats in a uint8.
  gather.RequireRange("count", count, 1, 256 * sim::kRepeatBytes / sizeof(T) - 1);
  gather.RequireAligned(sim::ViewOf(srcLocal));
  const sim::Span out = gather.WriteVector(sim::ViewOf(dstLocal), count * sizeof(T));
  const sim::Span offsets =
      gather.ReadVector(sim::ViewOf(srcOffsetLocal), count * sizeof(uint32_t));
  gather.RequireDefined(offsets, "as an address");
  gather.RequireDisjoint(out, offsets);
  for (size_t i = 0; i < count; ++i) {
    const uint64_t offset = offsets.Load<uint32_t>(i);
    const sim::Span element = gather.Read(sim::ViewOf(srcLocal), sizeof(T), srcBaseAddr + offset);
    if (srcBaseAddr % sizeof(T) != 0 || offset % sizeof(T) != 0) {
      gather.Refuse(sim::kMisaligned, "reads ", sim::UbAddress(element.address),
                    " from a base or offset that is not a multiple of ", sizeof(T));
    }
    gather.RequireDisjoint(out, element);
    out.Part(i * sizeof(T), sizeof(T)).CopyFrom(element);
  }
}

}  // namespace AscendC
