// Vector steps on 32-bit words. Each ends in a barrier, since the next nearly always depends on it.
#pragma once

#include "buffers.h"
#include "contract/tiling.h"
#include "kernel_operator.h"
#include "sync.h"

namespace ascend_scatter {

struct Scratch {
  Words first;
  Words second;
  Bytes mask;
};

__aicore__ inline LocalTensor<float> AsFloats(const Words& words) {
  return words.ReinterpretCast<float>();
}

__aicore__ inline LocalTensor<uint32_t> AsUnsigned(const Words& words) {
  return words.ReinterpretCast<uint32_t>();
}

__aicore__ inline void Fill(const Words& words, int32_t value, uint32_t count) {
  AscendC::Duplicate(words, value, Signed(count));
  VectorBarrier();
}

__aicore__ inline void Offset(const Words& result, const Words& words, int32_t by, uint32_t count) {
  AscendC::Adds(result, words, by, Signed(count));
  VectorBarrier();
}

__aicore__ inline void Scale(const Words& result, const Words& words, uint32_t by, uint32_t count) {
  AscendC::Muls(result, words, Signed(by), Signed(count));
  VectorBarrier();
}

__aicore__ inline void AddWords(const Words& result, const Words& a, const Words& b,
                                uint32_t count) {
  AscendC::Add(result, a, b, Signed(count));
  VectorBarrier();
}

__aicore__ inline void AtMost(const Words& words, int32_t limit, uint32_t count) {
  AscendC::Mins(words, words, limit, Signed(count));
  VectorBarrier();
}

__aicore__ inline void ShiftUp(const Words& result, const Words& words, uint32_t bits,
                               uint32_t count) {
  AscendC::ShiftLeft(AsUnsigned(result), AsUnsigned(words), bits, Signed(count));
  VectorBarrier();
}

// Fills with zeros.
__aicore__ inline void ShiftDown(const Words& result, const Words& words, uint32_t bits,
                                 uint32_t count) {
  AscendC::ShiftRight(AsUnsigned(result), AsUnsigned(words), bits, Signed(count));
  VectorBarrier();
}

// Compare sets no vector mask of its own, and Gather and GatherMask leave a partial one. It works
// on whole repeats, so result bits past `count` are arbitrary.
template <typename T>
__aicore__ inline void Mark(const Bytes& mask, const LocalTensor<T>& a, AscendC::CMPMODE mode,
                            const LocalTensor<T>& b, uint32_t count) {
  AscendC::ResetMask();
  AscendC::Compare(mask, a, b, mode, RoundUpTo(count, kCompareLanes));
  VectorBarrier();
}

// The same against one value. The caller adds the barrier.
template <typename T>
__aicore__ inline void MarkAgainst(const Bytes& mask, const LocalTensor<T>& a,
                                   AscendC::CMPMODE mode, T b, uint32_t count) {
  AscendC::ResetMask();
  AscendC::CompareScalar(mask, a, b, mode, RoundUpTo(count, kCompareLanes));
}

__aicore__ inline void MarkEqual(const Bytes& mask, const Words& a, const Words& b,
                                 uint32_t count) {
  Mark(mask, a, AscendC::CMPMODE::EQ, b, count);
}

// int32 has no ordered compare, but sort keys are floats too.
__aicore__ inline void MarkKeys(const Bytes& mask, const Words& a, AscendC::CMPMODE mode,
                                const Words& b, uint32_t count) {
  Mark(mask, AsFloats(a), mode, AsFloats(b), count);
}

// Select takes no integers, but it only moves bits.
__aicore__ inline void ReplaceMarked(const Words& words, const Bytes& mask,
                                     const Words& replacements, uint32_t count) {
  AscendC::Select(AsFloats(words), mask, AsFloats(replacements), AsFloats(words),
                  AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
  VectorBarrier();
}

// Packs the marked words in order, and returns how many there are. The count may be read only
// after V_S, and GatherMask reads it before, so it is read again.
__aicore__ inline uint32_t Compact(const Words& packed, const Words& words, const Bytes& mask,
                                   uint32_t count) {
  uint64_t read_early = 0;
  AscendC::GatherMask(packed, words, mask.ReinterpretCast<uint32_t>(), true, count,
                      AscendC::GatherMaskParams(1, 1, 8, 8), read_early);
  Order<HardEvent::V_S>();
  VectorBarrier();
  return static_cast<uint32_t>(get_rsvd_cnt());
}

__aicore__ inline void GatherWords(const Words& result, const Words& source,
                                   const Words& byte_offsets, uint32_t base_bytes, uint32_t count) {
  AscendC::Gather(result, source, AsUnsigned(byte_offsets), base_bytes, count);
  VectorBarrier();
}

}  // namespace ascend_scatter
