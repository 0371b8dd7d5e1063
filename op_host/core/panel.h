// Laying out a box of one operand in UB, so that DMA can fill it with no transposing.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>

#include "op_host/core/estimate.h"
#include "op_kernel/contract/tiling.h"

namespace ascend_scatter {

// One side of a box: `count` of the operand's `extent` entries, `stride` elements apart in GM.
struct Side {
  int64_t count;
  int64_t extent;
  int64_t stride;
};

struct PanelPlan {
  ScatterPanel panel;
  int64_t slots;
  Transfer transfer;
};

// Each is nothing if neither side is contiguous in GM. A box one lane wide always is.
std::optional<PanelPlan> PlanDataPanel(Side lanes, Side positions, uint32_t element_bytes);
// A side with stride 0 is held once.
std::optional<PanelPlan> PlanUpdatePanel(Side lanes, Side positions, uint32_t element_bytes);
// Has room for whole repeats of Compare.
std::optional<PanelPlan> PlanIndexPanel(Side lanes, Side positions, uint32_t index_bytes);

// What buffers of these sizes take once each is rounded up to a block.
int64_t AllocatedBytes(std::initializer_list<int64_t> sizes);

}  // namespace ascend_scatter
