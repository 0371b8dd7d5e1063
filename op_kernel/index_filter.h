// Narrowing and range-checking indices on the vector unit. Each step ends in a barrier.
#pragma once

#include "buffers.h"
#include "contract/tiling.h"
#include "kernel_operator.h"
#include "sync.h"
#include "word_ops.h"

namespace ascend_scatter {

// The cast saturates and every axis is shorter than 2^31, so an int64 that does not fit stays out
// of range: all 64 bits are tested.
__aicore__ inline Words NarrowIndices(const Words& scratch, const Bytes& raw, uint32_t index_bytes,
                                      uint32_t count) {
  if (index_bytes == sizeof(int32_t)) return raw.ReinterpretCast<int32_t>();
  AscendC::Cast(scratch, raw.ReinterpretCast<int64_t>(), AscendC::RoundMode::CAST_NONE, count);
  VectorBarrier();
  return scratch;
}

// Adds `length` to each negative index. One that is below -length stays negative, and so stays bad.
__aicore__ inline void WrapNegative(const Words& wrapped, const Words& indices,
                                    const Words& scratch, int32_t length, uint32_t count) {
  ShiftDown(scratch, indices, 31, count);
  Scale(scratch, scratch, static_cast<uint32_t>(length), count);
  AddWords(wrapped, indices, scratch, count);
}

// The loaded indices as int32 positions on the axis. They end in `words`, unless `raw` already
// holds them in that form. `raw` may be overwritten.
__aicore__ inline Words DecodeIndices(const Words& words, const Bytes& raw, const ScatterTask& task,
                                      uint32_t count) {
  const Words narrowed = NarrowIndices(words, raw, task.index_bytes, count);
  if (!task.wraps) return narrowed;
  const Words unused = task.index_bytes == kWordBytes ? words : raw.ReinterpretCast<int32_t>();
  WrapNegative(words, narrowed, unused, task.target_length, count);
  return words;
}

// Both ends belong to it.
struct Interval {
  int32_t first;
  int32_t last;
};

__aicore__ inline void Clamp(const Words& clamped, const Words& values, const Interval& interval,
                             uint32_t count) {
  AscendC::Maxs(clamped, values, interval.first, Signed(count));
  VectorBarrier();
  AscendC::Mins(clamped, clamped, interval.last, Signed(count));
  VectorBarrier();
}

// int32 has no ordered compare, so a value is in range if clamping leaves it equal.
__aicore__ inline void MarkInRange(const Bytes& mask, const Words& clamped, const Words& values,
                                   const Interval& interval, uint32_t count) {
  Clamp(clamped, values, interval, count);
  MarkEqual(mask, clamped, values, count);
}

}  // namespace ascend_scatter
