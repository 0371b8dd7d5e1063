// Loading indices, and turning them into checked int32 positions on the axis.
#pragma once

#include "../contract/task.h"
#include "buffers.h"
#include "kernel_operator.h"
#include "layout.h"
#include "operands.h"
#include "sync.h"
#include "transfer.h"
#include "word_ops.h"

namespace ascend_scatter {

// This word is a bad index on every axis, even after wrapping. So are two of them read as an int64.
constexpr int32_t kNoIndex = INT32_MIN;

// Returns how many slots the piece spans. All padding among them holds kNoIndex.
SCATTER_INLINE uint32_t LoadIndices(const Bytes& destination, GM_ADDR source,
                                    const IndexChunk& chunk, const ScatterTask& task,
                                    const Piece& piece) {
  const Bursts bursts = BurstsOf(chunk.layout, piece, InnerAxis(task).strides.indices,
                                 task.axis.indices, task.index_bytes);
  // The short bursts of a piece at the edge leave whole blocks between them, which DMA skips.
  if (bursts.ub_pitch >= bursts.bytes + kBlockBytes) {
    AscendC::Duplicate(destination.ReinterpretCast<int32_t>(), int32_t{kNoIndex},
                       Signed(chunk.slots * (task.index_bytes / kWordBytes)));
    Order<HardEvent::V_MTE2>();
  }
  LoadPadded(destination, source, bursts, kNoIndex);
  return UbSpanBytes(bursts) / task.index_bytes;
}

// The cast saturates and every axis is shorter than 2^31, so an int64 that does not fit stays out
// of range. That is how all 64 bits are tested.
SCATTER_INLINE Words IndicesAsInt32(const Words& words, const Bytes& raw, uint32_t index_bytes,
                                    uint32_t count) {
  if (index_bytes == sizeof(int32_t)) return raw.ReinterpretCast<int32_t>();
  AscendC::Cast(words, raw.ReinterpretCast<int64_t>(), AscendC::RoundMode::CAST_NONE, count);
  VectorBarrier();
  return words;
}

// Adds `length` to each negative index. One that is below -length stays negative, and so stays bad.
SCATTER_INLINE void WrapNegative(const Words& wrapped, const Words& indices, const Words& scratch,
                                 int32_t length, uint32_t count) {
  ShiftDown(scratch, indices, 31, count);
  Scale(scratch, scratch, static_cast<uint32_t>(length), count);
  AddWords(wrapped, indices, scratch, count);
}

// The loaded indices as int32 positions on the axis. They end in `words`, unless `raw` already
// holds them in that form. `raw` may be overwritten.
SCATTER_INLINE Words DecodeIndices(const Words& words, const Bytes& raw, const ScatterTask& task,
                                   uint32_t count) {
  const Words indices = IndicesAsInt32(words, raw, task.index_bytes, count);
  if (!task.wraps) return indices;
  const Words unused = task.index_bytes == kWordBytes ? words : raw.ReinterpretCast<int32_t>();
  WrapNegative(words, indices, unused, task.target_length, count);
  return words;
}

// A range of integers that includes both of its ends.
struct Interval {
  int32_t first;
  int32_t last;
};

SCATTER_INLINE void Clamp(const Words& clamped, const Words& values, const Interval& interval,
                          uint32_t count) {
  AscendC::Maxs(clamped, values, interval.first, Signed(count));
  VectorBarrier();
  AscendC::Mins(clamped, clamped, interval.last, Signed(count));
  VectorBarrier();
}

// A2/A3 can only test int32 for equality. A value is in range if clamping leaves it equal.
SCATTER_INLINE void MarkInRange(const Bytes& mask, const Words& clamped, const Words& values,
                                const Interval& interval, uint32_t count) {
  Clamp(clamped, values, interval, count);
  MarkEqual(mask, clamped, values, count);
}

}  // namespace ascend_scatter
