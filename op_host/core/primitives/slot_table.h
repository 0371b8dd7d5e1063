// The cycles of filling a table with one word per slot.
#pragma once

#include "op_host/core/primitives/layout.h"
#include "op_host/core/primitives/ramp.h"
#include "op_host/core/primitives/word_ops.h"

namespace ascend_scatter {

inline double SlotTableCycles(const LayoutPlan& indices) {
  const double slots = Real(indices.slots);
  if (indices.layout.one_burst) return RampCycles(slots);
  const double dividing = 4 * OneInputCycles(slots);
  const double scaling = InstructionCycles(price::kOneInput, slots) + OneInputCycles(slots);
  return RampCycles(slots) + dividing + scaling + TwoInputCycles(slots);
}

}  // namespace ascend_scatter
