#pragma once

#include <optional>
#include <string>

#include "op_host/core/plan.h"
#include "op_host/core/platform.h"
#include "op_host/core/problem.h"

namespace ascend_scatter {

Offer Ask(Strategy strategy, const Problem& problem, const Platform& platform);

// The cheapest plan, or the forced strategy's. A pure function. Throws ArgumentError if the forced
// strategy declines.
Plan MakePlan(const Problem& problem, const Platform& platform,
              std::optional<Strategy> forced = std::nullopt);

// The cheapest plan among the strategies that take a single launch.
Plan MakeOneLaunchPlan(const Problem& problem, const Platform& platform);

std::string Describe(const Plan& plan);

}  // namespace ascend_scatter
