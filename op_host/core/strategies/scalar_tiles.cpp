// The two strategies whose hits the scalar unit applies.
#include "op_host/core/planner/planner.h"
#include "op_host/core/tiles/pipeline.h"
#include "op_host/core/tiles/scalar_updater.h"

namespace ascend_scatter {
namespace {

Offer OfferOf(const std::optional<TilePlan>& plan, const Platform& platform,
              std::string_view refusal) {
  return RefittableGridOffer<ScalarTilesTiling>(plan, platform, ScalarUpdaterBuffersFor,
                                                kScalarUpdater, refusal);
}

}  // namespace

// Tiles hold the whole axis of one or more lanes, so that each index is read once.
Offer PlanBatched(const Problem& problem, const Platform& platform) {
  if (problem.task.split_rank != 0) return Offer::Decline(kNoSingleStride);
  return OfferOf(PlanWholeAxis(problem, platform, kScalarUpdater), platform,
                 "the scatter axis is too long for UB");
}

// Tiles hold one window of the axis, for an axis too long for UB or too few lanes for the cores.
// Every window's core filters all of its lanes' indices on the vector unit.
Offer PlanSplit(const Problem& problem, const Platform& platform) {
  if (problem.task.split_rank != 0) return Offer::Decline(kNoSingleStride);
  return OfferOf(PlanWindows(problem, platform, kScalarUpdater), platform,
                 "the scatter axis is too short to split");
}

std::string DescribeWork(const ScalarTilesTiling& tiling) {
  return DescribeGrid(tiling.grid, tiling.layouts);
}

}  // namespace ascend_scatter
