#include "op_host/core/primitives/layout.h"

#include <algorithm>

namespace ascend_scatter {
namespace {

// A larger piece would not fit UB either, and this limit keeps every size within a uint32.
constexpr int64_t kTooManySlots = int64_t{1} << 24U;

std::optional<LayoutPlan> WithBurstsAlong(Side burst, Side across, bool along_axis,
                                          int64_t element_bytes) {
  if (burst.stride != 1 && burst.count != 1) return std::nullopt;
  // DMA starts each burst on a block. Only bursts that adjoin in GM can be packed, as a single one.
  const bool packed = burst.count == burst.extent && across.stride == burst.count &&
                      burst.count % burst.multiple == 0;
  const int64_t block = kBlockBytes / element_bytes;
  const int64_t pitch = packed ? burst.count : RoundUp(RoundUp(burst.count, block), burst.multiple);
  const int64_t slots = std::min(pitch * across.count, kTooManySlots);
  const double bursts = Real(packed ? 1 : across.count);
  const bool aligned = packed ? slots % block == 0
                              : across.stride % block == 0 &&
                                    (burst.count % block == 0 || burst.count == burst.extent);
  const double instructions = across.stride < burst.count ? bursts : 1;
  return LayoutPlan{
      {ToUint32(std::min(pitch, kTooManySlots)) & kPitchMask, along_axis, across.count == 1, false,
       false},
      slots,
      BufferOfBytes(slots * element_bytes),
      {instructions, bursts, Real(burst.count * across.count * element_bytes), aligned}};
}

}  // namespace

std::optional<LayoutPlan> PlanLayout(Side lanes, Side positions, int64_t element_bytes) {
  const auto along_axis = WithBurstsAlong(positions, lanes, true, element_bytes);
  const auto along_lanes = WithBurstsAlong(lanes, positions, false, element_bytes);
  if (!along_axis || !along_lanes) return along_axis ? along_axis : along_lanes;
  return along_lanes->transfer.bursts < along_axis->transfer.bursts ? along_lanes : along_axis;
}

std::optional<LayoutPlan> PlanIndexLayout(const Problem& problem, Side lanes, int64_t length,
                                          int64_t multiple) {
  auto plan =
      PlanLayout(lanes, {length, problem.update_count(), problem.task.axis.indices, multiple},
                 problem.index_bytes());
  if (!plan) return plan;
  plan->slots = RoundUp(plan->slots, kRepeatWords);
  plan->buffer = BufferOfBytes(plan->slots * problem.index_bytes());
  return plan;
}

std::optional<LayoutPlan> PlanUpdateLayout(const Problem& problem, Side lanes, int64_t length,
                                           int64_t multiple) {
  constexpr Side kHeldOnce = {1, 1, 0};
  const Side positions = {length, problem.update_count(), problem.task.axis.updates, multiple};
  auto plan = PlanLayout(lanes.stride == 0 ? kHeldOnce : lanes,
                         positions.stride == 0 ? kHeldOnce : positions, problem.element_bytes());
  if (!plan) return plan;
  plan->layout.same_for_all_lanes = lanes.stride == 0;
  plan->layout.same_for_all_positions = positions.stride == 0;
  if (problem.task.scalar_updates) plan->transfer = {};
  return plan;
}

}  // namespace ascend_scatter
