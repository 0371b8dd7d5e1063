#include "op_host/core/planner/planner.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "op_host/core/planner/ceiling.h"
#include "op_host/core/strategies/flatten_coordinates.h"

namespace ascend_scatter {
namespace {

template <typename Eligible>
std::vector<Choice> ChooseAmong(const Problem& problem, const Platform& platform,
                                const Eligible& eligible) {
  std::vector<Choice> all;
  for (const Strategy& strategy : kStrategies) {
    Offer offer = strategy.Ask(problem, platform);
    if (offer.plan && eligible(*offer.plan))
      all.push_back({&strategy, std::move(*offer.plan), std::move(offer.refit)});
  }
  if (all.empty()) return all;
  const auto best = std::min_element(all.begin(), all.end(), [](const Choice& a, const Choice& b) {
    return IsBetter(a.plan, b.plan);
  });
  const auto cheapest = std::min_element(
      all.begin(), all.end(),
      [](const Choice& a, const Choice& b) { return a.plan.estimated_us < b.plan.estimated_us; });
  if (cheapest->plan.risk == best->plan.risk) return {*best};
  return {*cheapest, *best};
}

Plan PlanOf(std::vector<Choice> choices) {
  if (choices.empty()) Refuse(ErrorKind::kValue, "no strategy can serve this call");
  return std::move(choices.back().plan);
}

}  // namespace

Offer Strategy::Ask(const Problem& problem, const Platform& platform, const Planner& refit) const {
  if (problem.task.finds_positions && !finds_positions)
    return Offer::Decline("it cannot find positions");
  const Planner plan = refit ? refit : planner;
  Offer offer =
      problem.tuples.depth == 0 ? plan(problem, platform) : PlanWithTuples(plan, problem, platform);
  if (!offer.plan) return offer;
  offer.plan->strategy = name;
  offer.plan->risk = RiskOf(*offer.plan, problem, platform);
  for (const ScatterLaunch& launch : offer.plan->launches) {
    // Such a launch would silently do nothing.
    if (!InfoOf(launch.kernel).Takes(launch.dtype))
      throw std::logic_error("a plan names a kernel that is not built");
  }
  return offer;
}

std::vector<Choice> Choose(const Problem& problem, const Platform& platform) {
  return ChooseAmong(problem, platform, [](const Plan& /*plan*/) { return true; });
}

Plan CheapestPlan(const Problem& problem, const Platform& platform) {
  return PlanOf(Choose(problem, platform));
}

Plan CheapestPackagePlan(const Problem& problem, const Platform& platform) {
  return PlanOf(ChooseAmong(problem, platform, [](const Plan& plan) {
    return plan.launches.size() == 1 && plan.workspace_bytes == 0 &&
           InfoOf(plan.launches.front().kernel).in_package;
  }));
}

Plan ForcedPlan(const Strategy& strategy, const Problem& problem, const Platform& platform) {
  Offer offer = strategy.Ask(problem, platform);
  if (!offer.plan)
    Refuse(ErrorKind::kValue, "strategy '", strategy.name,
           "' cannot serve this call: ", offer.refusal);
  return std::move(*offer.plan);
}

std::string Describe(const Plan& plan) {
  std::string text(plan.strategy);
  for (const ScatterLaunch& launch : plan.launches) {
    text +=
        Concat(&launch == plan.launches.data() ? "" : "; then", " on ", launch.cores, " cores: ");
    WithTiling(launch, [&](const auto& tiling) { text += DescribeWork(tiling); });
    text += Concat(", ", launch.ub_bytes, " bytes of UB");
  }
  return plan.workspace_bytes == 0
             ? text
             : Concat(text, "; ", plan.workspace_bytes, " bytes of workspace");
}

}  // namespace ascend_scatter
