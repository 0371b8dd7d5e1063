// Tiles that hold the whole axis of one or more lanes, so that each index is read once.
#include "op_host/core/engines.h"
#include "op_host/core/strategies/strategies.h"

namespace ascend_scatter {

Offer PlanBatched(const Problem& problem, const Platform& platform) {
  return PlanWholeAxis(problem, platform, kScalarEngine);
}

}  // namespace ascend_scatter
