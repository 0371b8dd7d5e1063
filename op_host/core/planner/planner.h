// Chooses a plan. Each function is pure: the same problem on the same platform gets the same plan.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "op_host/core/planner/plan.h"
#include "op_host/core/planner/platform.h"
#include "op_host/core/planner/problem.h"

namespace ascend_scatter {

#define ASCEND_SCATTER_ROW(name, planner, ...) \
  Offer planner(const Problem& problem, const Platform& platform);
ASCEND_SCATTER_STRATEGIES(ASCEND_SCATTER_ROW)
#undef ASCEND_SCATTER_ROW

struct Strategy {
  std::string_view name;
  Offer (*planner)(const Problem&, const Platform&);
  bool finds_positions;

  Offer Ask(const Problem& problem, const Platform& platform, const Planner& refit = nullptr) const;
};

#define ASCEND_SCATTER_ROW(...) Strategy{__VA_ARGS__},
inline constexpr std::array kStrategies = {ASCEND_SCATTER_STRATEGIES(ASCEND_SCATTER_ROW)};
#undef ASCEND_SCATTER_ROW

inline const Strategy& FindStrategy(std::string_view name) {
  return FindByName(kStrategies, name, ErrorKind::kValue, "strategy");
}

struct Choice {
  const Strategy* strategy;
  Plan plan;
  Planner refit;
};

// The cheapest offer of all, if it is less safe than the best, and then the best.
std::vector<Choice> Choose(const Problem& problem, const Platform& platform);

Plan CheapestPlan(const Problem& problem, const Platform& platform);

// The cheapest plan that is one launch of a kernel in the CANN package, with no workspace.
Plan CheapestPackagePlan(const Problem& problem, const Platform& platform);

// Throws ArgumentError if the strategy declines.
Plan ForcedPlan(const Strategy& strategy, const Problem& problem, const Platform& platform);

std::string Describe(const Plan& plan);

}  // namespace ascend_scatter
