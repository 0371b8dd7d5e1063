// Tiles that hold one window of the axis, for an axis too long for UB or too few lanes for the
// cores. Every window's core filters all of its lanes' indices on the vector unit.
#include <algorithm>

#include "op_host/core/integers.h"
#include "op_host/core/strategies/strategies.h"
#include "op_host/core/tiles.h"

namespace ascend_scatter {
namespace {

// A wider tile has longer bursts, but needs more windows, each of which reads the indices again.
constexpr int64_t kWidestBurstBytes = 128;

void ConsiderWindows(Offer& offer, const ScatterTask& task, const Platform& platform,
                     int64_t lanes) {
  const int64_t groups = OuterCount(task) * CeilDiv(task.inner.extent, lanes);
  // Windows start on a block of GM where the lane does.
  const int64_t grain = task.axis.strides.input == 1 ? kBlockBytes / ElementBytes(task) : 1;
  const int64_t grains = CeilDiv(task.target_length, grain);
  const int64_t most_grains = platform.ub_bytes / (lanes * grain * ElementBytes(task));
  int64_t length = std::min(CeilDiv(grains, 2), most_grains);
  for (int found = 0; length > 0 && found < kTileCandidates; length = length * 3 / 4) {
    length = CeilDiv(grains, FillRounds(CeilDiv(grains, length), groups, platform));
    if (length == grains) return;
    const auto plan = PlanTiles(task, platform, lanes, length * grain);
    offer.Consider(plan);
    found += plan ? 1 : 0;
  }
}

}  // namespace

Offer PlanSplit(const Problem& problem, const Platform& platform) {
  if (problem.task.axis_part_count != 0) return {std::nullopt, kNoSingleStride};
  Offer offer = {std::nullopt, "the scatter axis is too short to split"};
  for (const ScatterTask& task : TileTasks(problem)) {
    ConsiderWindows(offer, task, platform, 1);
    if (task.inner.strides.input != 1) continue;
    for (int64_t lanes = std::min(task.inner.extent, kWidestBurstBytes / ElementBytes(task));
         lanes > 1; lanes /= 4) {
      ConsiderWindows(offer, task, platform, lanes);
    }
  }
  return offer;
}

}  // namespace ascend_scatter
