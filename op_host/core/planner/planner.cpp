#include "op_host/core/planner/planner.h"

#include <stdexcept>
#include <utility>

#include "op_host/core/planner/ceiling.h"
#include "op_host/core/strategies/flatten_coordinates.h"

namespace ascend_scatter {
namespace {

template <typename Eligible>
Plan Cheapest(const Problem& problem, const Platform& platform, const Eligible& eligible) {
  std::optional<Plan> best;
  for (const Strategy& strategy : kStrategies) {
    Offer offer = strategy.Ask(problem, platform);
    if (offer.plan && eligible(*offer.plan) && (!best || IsBetter(*offer.plan, *best)))
      best = std::move(offer.plan);
  }
  if (!best) Refuse(ErrorKind::kValue, "no strategy can serve this call");
  return std::move(*best);
}

std::string DescribeWork(const ScatterLaunch& launch) {
  switch (launch.kernel) {
#define ASCEND_SCATTER_CASE(id, name, ...) \
  case Kernel::id:                         \
    return ascend_scatter::DescribeWork(launch.tiling.name);
    ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_CASE)
#undef ASCEND_SCATTER_CASE
  }
  return {};
}

}  // namespace

Offer Strategy::Ask(const Problem& problem, const Platform& platform) const {
  if (problem.task.finds_positions && !finds_positions)
    return Offer::Decline("it cannot find positions");
  Offer offer = problem.tuples.depth == 0 ? planner(problem, platform)
                                          : PlanWithTuples(*this, problem, platform);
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

Plan CheapestPlan(const Problem& problem, const Platform& platform) {
  return Cheapest(problem, platform, [](const Plan& /*plan*/) { return true; });
}

Plan CheapestPackagePlan(const Problem& problem, const Platform& platform) {
  return Cheapest(problem, platform, [](const Plan& plan) {
    return plan.launches.size() == 1 && plan.workspace_bytes == 0 &&
           InfoOf(plan.launches.front().kernel).in_package;
  });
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
    text += Concat(&launch == plan.launches.data() ? "" : "; then", " on ", launch.cores,
                   " cores: ", DescribeWork(launch), ", ", launch.ub_bytes, " bytes of UB");
  }
  return plan.workspace_bytes == 0
             ? text
             : Concat(text, "; ", plan.workspace_bytes, " bytes of workspace");
}

}  // namespace ascend_scatter
