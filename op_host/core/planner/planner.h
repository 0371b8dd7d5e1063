// Chooses a plan. Each function is pure: the same problem on the same platform gets the same plan.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "op_host/core/planner/plan.h"

namespace ascend_scatter {

// The best plan under one of kStrategyNames, or why there is none.
struct Offer {
  std::string_view name;
  std::optional<Plan> plan;
  std::string_view refusal;
};

// Each checks a name that a user has given. The result of the second stays valid.
inline size_t StrategyNumber(std::string_view name) {
  const std::string_view& found = FindByName(kStrategyNames, name, ErrorKind::kValue, "strategy");
  return static_cast<size_t>(&found - kStrategyNames.data());
}
inline std::string_view FindStrategy(std::string_view name) {
  return kStrategyNames[StrategyNumber(name)];
}

// Reads kDisableVariable. The result is for Platform::disabled_strategies.
inline constexpr const char* kDisableVariable = "ASCEND_SCATTER_DISABLE";
uint32_t DisabledStrategies();

inline constexpr std::string_view kIsDisabled = "ASCEND_SCATTER_DISABLE names it";
inline constexpr std::string_view kIsNotBuilt = "the build has left out a kernel that it needs";

Offer OfferOf(std::string_view strategy, const Problem& problem);

// Nothing if the decision does not fit this problem. There is no search.
std::optional<Plan> Build(const Problem& problem, const Decision& decision);

std::optional<Plan> BestPlan(const Problem& problem);

// Each throws ArgumentError if there is no plan.
Plan RequireBestPlan(const Problem& problem);
Plan ForcedPlan(std::string_view strategy, const Problem& problem);

std::string Describe(const Plan& plan);

}  // namespace ascend_scatter
