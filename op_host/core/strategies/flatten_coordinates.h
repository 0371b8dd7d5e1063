// Plans how the coordinate tuples of scatter_nd become row numbers.
#pragma once

#include <cstdint>

#include "op_host/core/planner/planner.h"

namespace ascend_scatter {

// One launch, which writes the row numbers to `input`.
Plan PlanFlatten(const Tuples& tuples, int64_t count, const Platform& platform);

// The strategy's offer for a problem that has tuples.
Offer PlanWithTuples(const Planner& planner, Problem problem, const Platform& platform);

}  // namespace ascend_scatter
