// Tiles that hold the whole axis of one or more lanes, so that each index is read once.
#include <algorithm>

#include "op_host/core/integers.h"
#include "op_host/core/strategies/strategies.h"
#include "op_host/core/tiles.h"

namespace ascend_scatter {
namespace {

void ConsiderBatches(Offer& offer, const ScatterTask& task, const Platform& platform) {
  const int64_t lane_bytes = int64_t{task.target_length} * ElementBytes(task);
  const int64_t outer = OuterCount(task);
  int64_t lanes =
      std::min({task.inner.extent, platform.ub_bytes / lane_bytes, int64_t{kMaxChunkSlots}});
  for (int found = 0; lanes > 0 && found < kTileCandidates; lanes = lanes * 2 / 3) {
    const int64_t groups = FillRounds(CeilDiv(task.inner.extent, lanes), outer, platform);
    lanes = CeilDiv(task.inner.extent, groups);
    const auto plan = PlanTiles(task, platform, lanes, task.target_length);
    offer.Consider(plan);
    found += plan ? 1 : 0;
  }
}

}  // namespace

Offer PlanBatched(const Problem& problem, const Platform& platform) {
  if (problem.task.axis_part_count != 0) return {std::nullopt, kNoSingleStride};
  Offer offer = {std::nullopt, "the scatter axis is too long for UB"};
  for (const ScatterTask& task : TileTasks(problem)) ConsiderBatches(offer, task, platform);
  return offer;
}

}  // namespace ascend_scatter
