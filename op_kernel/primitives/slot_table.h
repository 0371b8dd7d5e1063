// A table with one word per slot of an index chunk: lane * per_lane + position * per_position.
#pragma once

#include "buffers.h"
#include "kernel_operator.h"
#include "word_ops.h"

namespace ascend_scatter {

struct SlotSteps {
  uint32_t per_lane;
  uint32_t per_position;
};

// There is no integer vector division. Adding a half keeps the float quotient clear of whole
// numbers by far more than its rounding error, for every slot that a chunk can have.
SCATTER_INLINE void DivideSlots(const Words& quotients, const Words& slots, const Words& scratch,
                                uint32_t divisor, uint32_t count) {
  const LocalTensor<float> reals = AsFloats(scratch);
  ConvertExactly(reals, slots, count);
  AscendC::Adds(reals, reals, 0.5F, Signed(count));
  VectorBarrier();
  AscendC::Muls(reals, reals, 1.0F / static_cast<float>(Signed(divisor)), Signed(count));
  VectorBarrier();
  Convert(quotients, reals, AscendC::RoundMode::CAST_FLOOR, count);
}

// The words of padding slots are arbitrary.
static SCATTER_NOINLINE void FillSlotTable(const Words& table, const Scratch& scratch,
                                           const IndexChunk& chunk, const SlotSteps& steps) {
  const UbLayout& layout = chunk.layout;
  const uint32_t per_burst = layout.bursts_along_axis ? steps.per_lane : steps.per_position;
  const uint32_t within_burst = layout.bursts_along_axis ? steps.per_position : steps.per_lane;
  FillRamp(table, chunk.slots, layout.one_burst ? within_burst : 1);
  if (layout.one_burst) return;
  // Slot s is element s - b * pitch of burst b = s / pitch. So its word is
  // s * within_burst + b * (per_burst - pitch * within_burst), where products may wrap.
  const Words& bursts = scratch.first;
  DivideSlots(bursts, table, scratch.second, layout.burst_pitch, chunk.slots);
  AscendC::Muls(table, table, Signed(within_burst), Signed(chunk.slots));
  Scale(bursts, bursts, per_burst - layout.burst_pitch * within_burst, chunk.slots);
  AddWords(table, table, bursts, chunk.slots);
}

}  // namespace ascend_scatter
