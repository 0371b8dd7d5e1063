// Tiles whose hits the vector unit sorts and reduces.
#include "op_host/core/planner/ceiling.h"
#include "op_host/core/planner/planner.h"
#include "op_host/core/runs/values.h"
#include "op_host/core/tiles/pipeline.h"
#include "op_host/core/tiles/sorting_updater.h"

namespace ascend_scatter {

Offer PlanSorted(const Problem& problem, const Platform& platform) {
  if (const auto obstacle = RunObstacle(problem)) return Offer::Decline(*obstacle);
  if (problem.task.split_rank != 0) return Offer::Decline(kNoSingleStride);
  Offer best;
  for (const auto& tiles : {PlanWholeAxis(problem, platform, kSortingUpdater),
                            PlanWindows(problem, platform, kSortingUpdater)}) {
    Offer offer = RefittableGridOffer<SortedTiling>(tiles, platform, SortingUpdaterBuffersFor,
                                                    kSortingUpdater, kDoesNotFitUb);
    if (!offer.plan) continue;
    offer.plan->risk = RiskOf(*offer.plan, problem, platform);
    if (!best.plan || IsBetter(*offer.plan, *best.plan)) best = std::move(offer);
  }
  return best;
}

std::string DescribeWork(const SortedTiling& tiling) {
  return DescribeGrid(tiling.grid, tiling.layouts);
}

}  // namespace ascend_scatter
