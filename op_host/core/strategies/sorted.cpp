// Tiles that hold the whole axis, updated on the vector unit. Every target searches every chunk, so
// it pays only where updates are dense.
#include "op_host/core/engines.h"
#include "op_host/core/strategies/strategies.h"

namespace ascend_scatter {

Offer PlanSorted(const Problem& problem, const Platform& platform) {
  if (const auto obstacle = SortingEngineObstacle(problem)) return Offer::Decline(*obstacle);
  return PlanWholeAxis(problem, platform, kSortingEngine);
}

}  // namespace ascend_scatter
