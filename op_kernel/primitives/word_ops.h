// Vector steps on 32-bit words. Each ends in a barrier, since the next nearly always depends on it.
#pragma once

#include <type_traits>

#include "buffers.h"
#include "integers.h"
#include "kernel_operator.h"
#include "sync.h"

namespace ascend_scatter {

// Buffers that a step may overwrite.
struct Scratch {
  Words first;
  Words second;
  Bytes mask;
};

SCATTER_INLINE Scratch AllocateScratch(const ScratchBuffers& buffers) {
  return {Allocate<int32_t>(buffers.first), Allocate<int32_t>(buffers.second),
          Allocate<uint8_t>(buffers.mask)};
}

SCATTER_INLINE LocalTensor<float> AsFloats(const Words& words) {
  return words.ReinterpretCast<float>();
}

SCATTER_INLINE LocalTensor<uint32_t> AsUnsigned(const Words& words) {
  return words.ReinterpretCast<uint32_t>();
}

SCATTER_INLINE void Fill(const Words& words, int32_t value, uint32_t count) {
  AscendC::Duplicate(words, value, Signed(count));
  VectorBarrier();
}

SCATTER_INLINE void Offset(const Words& result, const Words& words, int32_t by, uint32_t count) {
  AscendC::Adds(result, words, by, Signed(count));
  VectorBarrier();
}

// The caller adds the barrier.
SCATTER_INLINE void StartCopy(const Words& result, const Words& words, uint32_t count) {
  AscendC::Adds(result, words, 0, Signed(count));
}

SCATTER_INLINE void Scale(const Words& result, const Words& words, uint32_t by, uint32_t count) {
  AscendC::Muls(result, words, Signed(by), Signed(count));
  VectorBarrier();
}

SCATTER_INLINE void AddWords(const Words& result, const Words& a, const Words& b, uint32_t count) {
  AscendC::Add(result, a, b, Signed(count));
  VectorBarrier();
}

SCATTER_INLINE void SubtractWords(const Words& result, const Words& a, const Words& b,
                                  uint32_t count) {
  AscendC::Sub(result, a, b, Signed(count));
  VectorBarrier();
}

SCATTER_INLINE void AtMost(const Words& words, int32_t limit, uint32_t count) {
  AscendC::Mins(words, words, limit, Signed(count));
  VectorBarrier();
}

SCATTER_INLINE void ShiftUp(const Words& result, const Words& words, uint32_t bits,
                            uint32_t count) {
  AscendC::ShiftLeft(AsUnsigned(result), AsUnsigned(words), bits, Signed(count));
  VectorBarrier();
}

// Fills with zeros.
SCATTER_INLINE void ShiftDown(const Words& result, const Words& words, uint32_t bits,
                              uint32_t count) {
  AscendC::ShiftRight(AsUnsigned(result), AsUnsigned(words), bits, Signed(count));
  VectorBarrier();
}

// Compare sets no vector mask of its own, and Gather and GatherMask leave a partial one. It works
// on whole repeats, so result bits past `count` are arbitrary.
template <typename T>
SCATTER_INLINE void Mark(const Bytes& mask, const LocalTensor<T>& a, AscendC::CMPMODE mode,
                         const LocalTensor<T>& b, uint32_t count) {
  AscendC::ResetMask();
  AscendC::Compare(mask, a, b, mode, RoundUpTo(count, kRepeatWords));
  VectorBarrier();
}

// The same against one value. The caller adds the barrier.
template <typename T>
SCATTER_INLINE void MarkAgainst(const Bytes& mask, const LocalTensor<T>& a, AscendC::CMPMODE mode,
                                T b, uint32_t count) {
  AscendC::ResetMask();
  AscendC::CompareScalar(mask, a, b, mode, RoundUpTo(count, kRepeatWords));
}

SCATTER_INLINE void MarkEqual(const Bytes& mask, const Words& a, const Words& b, uint32_t count) {
  Mark(mask, a, AscendC::CMPMODE::EQ, b, count);
}

// A2/A3 can only test int32 for equality, but sort keys order in the same way when read as floats.
SCATTER_INLINE void MarkKeys(const Bytes& mask, const Words& a, AscendC::CMPMODE mode,
                             const Words& b, uint32_t count) {
  Mark(mask, AsFloats(a), mode, AsFloats(b), count);
}

// Clears each bit of `mask` that `other` does not have.
SCATTER_INLINE void KeepMarksOf(const Bytes& mask, const Bytes& other, uint32_t count) {
  const LocalTensor<uint16_t> bits = mask.ReinterpretCast<uint16_t>();
  AscendC::And(bits, bits, other.ReinterpretCast<uint16_t>(), Signed((count + 15) / 16));
  VectorBarrier();
}

// Select takes no integers, but it only moves bits.
SCATTER_INLINE void Choose(const Words& result, const Bytes& mask, const Words& if_marked,
                           const Words& otherwise, uint32_t count) {
  AscendC::Select(AsFloats(result), mask, AsFloats(if_marked), AsFloats(otherwise),
                  AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
  VectorBarrier();
}

SCATTER_INLINE void ReplaceMarked(const Words& words, const Bytes& mask, const Words& replacements,
                                  uint32_t count) {
  Choose(words, mask, replacements, words, count);
}

// Packs the marked elements in order. The caller adds the barrier.
template <typename T>
SCATTER_INLINE void StartCompact(const LocalTensor<T>& packed, const LocalTensor<T>& elements,
                                 const Bytes& mask, uint32_t count) {
  uint64_t read_early = 0;
  AscendC::GatherMask(packed, elements, mask.ReinterpretCast<std::make_unsigned_t<T>>(), true,
                      count, AscendC::GatherMaskParams(1, 1, 8, 8), read_early);
}

// How many elements StartCompact has packed. The manual allows reading that count only after V_S.
// GatherMask reads it before, so it is read again here.
SCATTER_INLINE uint32_t AwaitCompacted() {
  Order<HardEvent::V_S>();
  VectorBarrier();
  return static_cast<uint32_t>(get_rsvd_cnt());
}

SCATTER_INLINE uint32_t Compact(const Words& packed, const Words& words, const Bytes& mask,
                                uint32_t count) {
  StartCompact(packed, words, mask, count);
  return AwaitCompacted();
}

SCATTER_INLINE void GatherWords(const Words& result, const Words& source, const Words& byte_offsets,
                                uint32_t base_bytes, uint32_t count) {
  AscendC::Gather(result, source, AsUnsigned(byte_offsets), base_bytes, count);
  VectorBarrier();
}

template <typename To, typename From>
SCATTER_INLINE void Convert(const LocalTensor<To>& destination, const LocalTensor<From>& source,
                            AscendC::RoundMode mode, uint32_t count) {
  AscendC::Cast(destination, source, mode, count);
  VectorBarrier();
}

template <typename To, typename From>
SCATTER_INLINE void ConvertExactly(const LocalTensor<To>& destination,
                                   const LocalTensor<From>& source, uint32_t count) {
  Convert(destination, source, AscendC::RoundMode::CAST_NONE, count);
}

// CAST_NONE would do for half, but float to bfloat16 emits no instruction in that mode.
template <typename To, typename From>
SCATTER_INLINE void ConvertToNearest(const LocalTensor<To>& destination,
                                     const LocalTensor<From>& source, uint32_t count) {
  Convert(destination, source, AscendC::RoundMode::CAST_RINT, count);
}

// Continues the first block up to `count` words, each block `block_step` above the one before.
// Doubling takes a few instructions, where CreateVecIndex takes one for every 64 words.
SCATTER_INLINE void ExtendFirstBlock(const Words& words, uint32_t count, uint32_t block_step) {
  Order<HardEvent::S_V>();
  for (uint32_t done = kBlockWords; done < count; done *= 2) {
    AscendC::Adds(words[done], words, Signed(done / kBlockWords * block_step),
                  Signed(Smaller(done, count - done)));
    VectorBarrier();
  }
}

// A ramp is 0, step, 2 * step, and so on.
static SCATTER_NOINLINE void FillRamp(const Words& words, uint32_t count, uint32_t step) {
  for (uint32_t i = 0; i < kBlockWords; ++i) words.SetValue(i, Signed(i * step));
  ExtendFirstBlock(words, count, kBlockWords * step);
}

}  // namespace ascend_scatter
