// Laying out a piece of one operand in UB, so that DMA can fill it without transposing.
#pragma once

#include <cstdint>
#include <optional>

#include "op_host/core/planner/problem.h"
#include "op_host/core/primitives/buffers.h"
#include "op_kernel/contract/ub.h"

namespace ascend_scatter {

struct Transfer {
  double instructions = 0;
  double bursts = 0;
  double bytes = 0;
  bool aligned = true;  // Every burst starts on a block of GM.

  double LoadCycles(const Costs& costs) const {
    return instructions == 0
               ? 0
               : instructions * costs.Load(bursts / instructions, bytes / instructions);
  }

  double StoreCycles(const Costs& costs) const {
    return instructions * costs.Store(bursts / instructions, bytes / instructions);
  }

  // Even if the bursts are not all aligned, about one in eight is.
  double GmBytes(const Costs& costs) const {
    if (bursts == 0) return 0;
    const double on_block = aligned ? 1 : 0.125;
    return bursts * (on_block * costs.BurstBytes(bytes / bursts, true) +
                     (1 - on_block) * costs.BurstBytes(bytes / bursts, false));
  }
};

// A store of elements, and then the same store of their int32 positions.
inline Transfer WithPositions(const Transfer& elements, int64_t element_bytes) {
  return {2 * elements.instructions, 2 * elements.bursts,
          elements.bytes * (1 + Real(sizeof(int32_t)) / Real(element_bytes)), elements.aligned};
}

// One side of a piece: `count` of the operand's `extent` entries, `stride` elements apart in GM.
struct Side {
  int64_t count;
  int64_t extent;
  int64_t stride;
  int64_t multiple = 1;  // If bursts run along this side, their pitch in UB is a multiple of it.
};

inline constexpr Side kOneLane = {1, 1, 0};
inline constexpr UbLayout kOneLaneLayout = {/*burst_pitch=*/0, /*bursts_along_axis=*/true,
                                            /*one_burst=*/true, /*same_for_all_lanes=*/true,
                                            /*same_for_all_positions=*/false};

struct LayoutPlan {
  UbLayout layout;
  int64_t slots;
  UbBuffer buffer;
  Transfer transfer;
};

// Each is nothing if neither side is contiguous in GM. A side with one entry always is.
std::optional<LayoutPlan> PlanLayout(Side lanes, Side positions, int64_t element_bytes);
// For `length` positions of each lane. The indices get room for whole repeats, as Compare needs.
std::optional<LayoutPlan> PlanIndexLayout(const Problem& problem, Side lanes, int64_t length,
                                          int64_t multiple = 1);
std::optional<LayoutPlan> PlanUpdateLayout(const Problem& problem, Side lanes, int64_t length,
                                           int64_t multiple = 1);

inline IndexChunk IndexChunkOf(const LayoutPlan& indices, int64_t length) {
  return {indices.layout, CheckedCast<uint16_t>(length), CheckedCast<uint16_t>(indices.slots)};
}

// Of a table with one word per slot.
inline double SlotTableCycles(const Costs& costs, const LayoutPlan& indices) {
  const double slots = Real(indices.slots);
  if (indices.layout.one_burst) return costs.Ramp(slots);
  const double dividing = 4 * costs.OneInput(slots);
  const double scaling = costs.Instruction(costs.one_input, slots) + costs.OneInput(slots);
  return costs.Ramp(slots) + dividing + scaling + costs.TwoInputs(slots);
}

}  // namespace ascend_scatter
