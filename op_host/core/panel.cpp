#include "op_host/core/panel.h"

#include <algorithm>

#include "op_host/core/integers.h"

namespace ascend_scatter {
namespace {

// Any larger panel is as unusable, and this keeps its sizes within a uint32.
constexpr int64_t kTooManySlots = int64_t{1} << 24U;

std::optional<PanelPlan> WithBurstsAlong(Side burst, Side across, bool along_axis,
                                         uint32_t element_bytes) {
  if (burst.stride != 1 && burst.count != 1) return std::nullopt;
  // DMA starts each burst on a block, so only bursts that adjoin in GM can be packed, as one.
  const bool packed = burst.count == burst.extent && across.stride == burst.count;
  const int64_t pitch = packed ? burst.count : RoundUp(burst.count, kBlockBytes / element_bytes);
  const int64_t slots = std::min(pitch * across.count, kTooManySlots);
  const auto bursts = static_cast<double>(packed ? 1 : across.count);
  const int64_t block = kBlockBytes / element_bytes;
  const bool aligned = packed ? slots % block == 0
                              : across.stride % block == 0 &&
                                    (burst.count % block == 0 || burst.count == burst.extent);
  const ScatterPanel panel = {along_axis, Narrow(across.count), Narrow(along_axis ? pitch : 1),
                              Narrow(along_axis ? 1 : pitch),
                              Narrow(RoundUp(slots * element_bytes, kBlockBytes))};
  return PanelPlan{panel,
                   slots,
                   {across.stride < burst.count ? bursts : 1, bursts,
                    static_cast<double>(burst.count * across.count * element_bytes), aligned}};
}

}  // namespace

std::optional<PanelPlan> PlanDataPanel(Side lanes, Side positions, uint32_t element_bytes) {
  const auto along_axis = WithBurstsAlong(positions, lanes, true, element_bytes);
  const auto along_lanes = WithBurstsAlong(lanes, positions, false, element_bytes);
  if (!along_axis || !along_lanes) return along_axis ? along_axis : along_lanes;
  return along_lanes->transfer.bursts < along_axis->transfer.bursts ? along_lanes : along_axis;
}

std::optional<PanelPlan> PlanUpdatePanel(Side lanes, Side positions, uint32_t element_bytes) {
  constexpr Side kOnce = {1, 1, 0};
  auto plan = PlanDataPanel(lanes.stride == 0 ? kOnce : lanes,
                            positions.stride == 0 ? kOnce : positions, element_bytes);
  if (plan && lanes.stride == 0) plan->panel.lane_pitch = 0;
  if (plan && positions.stride == 0) plan->panel.axis_pitch = 0;
  return plan;
}

std::optional<PanelPlan> PlanIndexPanel(Side lanes, Side positions, uint32_t index_bytes) {
  auto plan = PlanDataPanel(lanes, positions, index_bytes);
  if (!plan) return plan;
  plan->slots = RoundUp(plan->slots, kCompareLanes);
  plan->panel.bytes = Narrow(plan->slots * index_bytes);
  return plan;
}

int64_t AllocatedBytes(std::initializer_list<int64_t> sizes) {
  int64_t total = 0;
  for (const int64_t size : sizes) total += RoundUp(size, kBlockBytes);
  return total;
}

}  // namespace ascend_scatter
