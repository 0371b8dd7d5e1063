// The cycles and the bytes of a transfer between GM and UB.
#pragma once

#include "op_host/core/planner/estimate.h"

namespace ascend_scatter {

struct Transfer {
  double instructions = 0;
  double bursts = 0;
  double bytes = 0;
  bool aligned = true;  // Every burst starts on a block of GM.

  double LoadCycles() const {
    return instructions == 0
               ? 0
               : instructions * price::Load(bursts / instructions, bytes / instructions);
  }

  double StoreCycles() const {
    return instructions *
           price::Store(price::kExpected, bursts / instructions, bytes / instructions);
  }

  // Even if the bursts are not all aligned, about one in eight is.
  double GmBytes() const {
    if (bursts == 0) return 0;
    const double on_block = aligned ? 1 : 0.125;
    return bursts * (on_block * price::BurstBytes(bytes / bursts, true) +
                     (1 - on_block) * price::BurstBytes(bytes / bursts, false));
  }
};

// A store of elements, and then the same store of their int32 positions.
inline Transfer WithPositions(const Transfer& elements, int64_t element_bytes) {
  return {2 * elements.instructions, 2 * elements.bursts,
          elements.bytes * (1 + Real(sizeof(int32_t)) / Real(element_bytes)), elements.aligned};
}

}  // namespace ascend_scatter
