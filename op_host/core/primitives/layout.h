// Laying out a piece of one operand in UB, so that DMA can fill it without transposing.
#pragma once

#include <cstdint>
#include <optional>

#include "op_host/core/planner/problem.h"
#include "op_host/core/primitives/transfer.h"
#include "op_kernel/contract/ub.h"

namespace ascend_scatter {

// One side of a piece: `count` of the operand's `extent` entries, `stride` elements apart in GM.
struct Side {
  int64_t count;
  int64_t extent;
  int64_t stride;
  int64_t multiple = 1;  // If bursts run along this side, their pitch in UB is a multiple of it.
};

inline constexpr Side kOneLane = {1, 1, 0};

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

}  // namespace ascend_scatter
