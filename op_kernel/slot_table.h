// A table with a word for each slot of an index panel, linear in the slot's lane and position.
#pragma once

#include "buffers.h"
#include "contract/tiling.h"
#include "element.h"
#include "kernel_operator.h"
#include "word_ops.h"

namespace ascend_scatter {

struct SlotSteps {
  uint32_t per_lane;
  uint32_t per_position;
};

// There is no integer vector division. Adding a half keeps the float quotient clear of whole
// numbers by far more than its rounding error, for any slot below kMaxChunkSlots.
__aicore__ inline void DivideSlots(const Words& quotients, const Words& slots, const Words& scratch,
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
__aicore__ inline void FillSlotTable(const Words& table, const Scratch& scratch,
                                     const ScatterPanel& panel, uint32_t index_bytes,
                                     const SlotSteps& steps) {
  const uint32_t slots = panel.bytes / index_bytes;
  const uint32_t pitch = panel.along_axis ? panel.lane_pitch : panel.axis_pitch;
  const uint32_t per_burst = panel.along_axis ? steps.per_lane : steps.per_position;
  const uint32_t within_burst = panel.along_axis ? steps.per_position : steps.per_lane;
  if (panel.bursts == 1) {
    FillRamp(table, slots, within_burst);
    return;
  }
  const Words& bursts = scratch.first;
  FillRamp(table, slots, 1);
  DivideSlots(bursts, table, scratch.second, pitch, slots);
  // slot = burst * pitch + within, so the pitch's share is taken back out. Words wrap.
  AscendC::Muls(table, table, Signed(within_burst), Signed(slots));
  Scale(bursts, bursts, per_burst - pitch * within_burst, slots);
  AddWords(table, table, bursts, slots);
}

}  // namespace ascend_scatter
