// One planning function for each row of the registry.
#pragma once

#include "op_host/core/plan.h"
#include "op_host/core/platform.h"
#include "op_host/core/problem.h"
#include "op_kernel/contract/registry.h"

namespace ascend_scatter {

#define ASCEND_SCATTER_ROW(id, name, planner, ...) \
  Offer planner(const Problem& problem, const Platform& platform);
ASCEND_SCATTER_STRATEGIES(ASCEND_SCATTER_ROW)
#undef ASCEND_SCATTER_ROW

}  // namespace ascend_scatter
