// The two strategies whose hits the scalar unit applies.
#include <algorithm>

#include "op_host/core/planner/planner.h"
#include "op_host/core/tiles/pipeline.h"
#include "op_host/core/tiles/scalar_updater.h"

namespace ascend_scatter {
namespace {

// A wider tile has longer bursts, but needs more windows, each of which reads the indices again.
constexpr int64_t kWidestBurstBytes = 128;

Offer OfferOf(const std::optional<TilePlan>& plan, const Platform& platform,
              std::string_view refusal) {
  return GridOffer<ScalarTilesTiling>(plan, platform, ScalarUpdaterBuffersFor, refusal);
}

void TryWindows(std::optional<TilePlan>& best, const Problem& problem, const Platform& platform,
                int64_t lanes) {
  const auto try_tiles = [&](const TileChoice& choice) {
    return KeepCheaper(best,
                       PlanChunks(CutTiles(problem, platform, choice), platform, kScalarUpdater));
  };
  ForEachWindowLength(problem, platform, lanes, [&](int64_t length) {
    try_tiles({lanes, length, true});
    return try_tiles({lanes, length, false});
  });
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
  std::optional<TilePlan> best;
  for (const Problem& turned : WithEachInnerAxis(problem)) {
    const bool lanes_adjoin = turned.inner().strides.input == 1;
    const int64_t widest =
        std::min(turned.inner().extent, kWidestBurstBytes / turned.element_bytes());
    for (int64_t lanes = lanes_adjoin ? widest : 1; lanes > 0;
         lanes = lanes == 1 ? 0 : CeilDiv(lanes, 4)) {
      TryWindows(best, turned, platform, lanes);
    }
  }
  Offer offer = OfferOf(best, platform, "the scatter axis is too short to split");
  if (best && offer.plan) {
    const TileShape& shape = best->shape;
    // The estimate already has this window's even share of the hits.
    offer.plan->one_index_extra_us =
        OneIndexUs(shape.problem, platform, shape.lanes,
                   ScalarCyclesPerHit(problem) * (1 - 1 / Real(shape.windows())));
  }
  return offer;
}

std::string DescribeWork(const ScalarTilesTiling& tiling) {
  return DescribeGrid(tiling.grid, tiling.layouts);
}

}  // namespace ascend_scatter
