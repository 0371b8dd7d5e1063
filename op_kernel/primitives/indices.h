// Loading indices, and turning them into checked int32 indices.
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
  Load(destination, source, bursts, kNoIndex);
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

// The loaded indices as int32, counted from the start of the axis. They end in `words`, unless
// `raw` already holds them in that form. `raw` may be overwritten.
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

// The same in fewer steps, for an interval of at most 2^31 - 2^24 values. An addition moves it to
// the bits of the largest floats. Every other word then reads as a smaller float, or as NaN.
SCATTER_INLINE void MarkInShortRange(const Bytes& mask, const Words& moved, const Words& values,
                                     const Interval& interval, uint32_t count) {
  constexpr uint32_t kInfinityBits = 0x7F800000;
  const uint32_t distance = kInfinityBits - static_cast<uint32_t>(interval.last);
  const union {
    uint32_t bits;
    float real;
  } least = {static_cast<uint32_t>(interval.first) + distance};
  Offset(moved, values, Signed(distance), count);
  MarkAgainst(mask, AsFloats(moved), AscendC::CMPMODE::GE, least.real, count);
  VectorBarrier();
}

// Decoded indices in UB. Of the `slots`, `count` hold an index and the others hold padding.
struct Indices {
  Words words;
  uint32_t slots;
  uint32_t count;
};

// Padding is never marked, and looks like a bad index. So the marks are counted, and must be as
// many as the indices. GatherMask counts them, and does so twice as fast over 16-bit elements. The
// elements that it moves to `spare` are not used.
SCATTER_INLINE void TrapUnlessAllMarked(const Words& spare, const Bytes& mask,
                                        const Indices& indices) {
  StartCompact(spare.ReinterpretCast<uint16_t>(), indices.words.ReinterpretCast<uint16_t>(), mask,
               indices.slots);
  if (AwaitCompacted() != indices.count) AscendC::Trap();
}

// Overwrites `mask` and `spare`.
SCATTER_INLINE void TrapIfOffAxis(const Bytes& mask, const Words& spare, const Indices& indices,
                                  int32_t length) {
  MarkInRange(mask, spare, indices.words, {0, length - 1}, indices.slots);
  TrapUnlessAllMarked(spare, mask, indices);
}

// Marks the indices in the window, and leaves them clamped to it in the first scratch array. It
// also does the task's test for a bad index, which may overwrite the second array.
SCATTER_INLINE void MarkInWindow(const Scratch& scratch, const Indices& indices,
                                 const Interval& window, const ScatterTask& task) {
  const bool is_whole_axis = window.last - window.first + 1 == task.target_length;
  if (task.traps && !is_whole_axis)
    TrapIfOffAxis(scratch.mask, scratch.first, indices, task.target_length);
  MarkInRange(scratch.mask, scratch.first, indices.words, window, indices.slots);
  if (task.traps && is_whole_axis)
    TrapUnlessAllMarked(scratch.second, scratch.mask,
                        {scratch.first, indices.slots, indices.count});
}

}  // namespace ascend_scatter
