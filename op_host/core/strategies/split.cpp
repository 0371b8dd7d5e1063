// Tiles that hold one window of the axis, for an axis too long for UB or too few lanes for the
// cores. Every window's core filters all of its lanes' indices on the vector unit.
#include <algorithm>

#include "op_host/core/engines.h"
#include "op_host/core/strategies/strategies.h"

namespace ascend_scatter {
namespace {

// A wider tile has longer bursts, but needs more windows, each of which reads the indices again.
constexpr int64_t kWidestBurstBytes = 128;

}  // namespace

Offer PlanSplit(const Problem& problem, const Platform& platform) {
  if (problem.task.axis_part_count != 0) return Offer::Decline(kNoSingleStride);
  Offer offer = Offer::Decline("the scatter axis is too short to split");
  for (const ScatterTask& task : TileTasks(problem)) {
    const bool lanes_adjoin = task.inner.strides.input == 1;
    const int64_t widest = std::min(task.inner.extent, kWidestBurstBytes / ElementBytes(task));
    for (int64_t lanes = lanes_adjoin ? widest : 1; lanes > 0;
         lanes = lanes == 1 ? 0 : CeilDiv(lanes, 4)) {
      ForEachWindowLength(task, platform, lanes, [&](int64_t length) {
        offer.Consider(PlanTiles(task, platform, kScalarEngine, {lanes, length, 1, true}));
        return offer.Consider(PlanTiles(task, platform, kScalarEngine, {lanes, length, 1, false}));
      });
    }
  }
  return offer;
}

}  // namespace ascend_scatter
