// Tiles that hold the whole axis, whose hits the vector unit sorts and reduces.
#include "op_host/core/planner/planner.h"
#include "op_host/core/runs/values.h"
#include "op_host/core/tiles/pipeline.h"
#include "op_host/core/tiles/sorting_updater.h"

namespace ascend_scatter {

Offer PlanSorted(const Problem& problem, const Platform& platform) {
  if (const auto obstacle = RunObstacle(problem)) return Offer::Decline(*obstacle);
  if (problem.task.split_rank != 0) return Offer::Decline(kNoSingleStride);
  return GridOffer<SortedTiling>(PlanWholeAxis(problem, platform, kSortingUpdater), platform,
                                 SortingUpdaterBuffersFor, "the scatter axis is too long for UB");
}

std::string DescribeWork(const SortedTiling& tiling) {
  return DescribeGrid(tiling.grid, tiling.layouts);
}

}  // namespace ascend_scatter
