#include "op_host/core/planner/planner.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "op_host/core/passes/flatten.h"
#include "op_host/core/passes/transpose.h"

namespace ascend_scatter {
namespace {

struct StrategyRow {
  const Strategy& strategy;
  bool finds_positions;
  bool reads_tuples;
  bool gathers;
};

#define ASCEND_SCATTER_ROW(name, ...) StrategyRow{__VA_ARGS__},
const std::array kStrategies = {ASCEND_SCATTER_STRATEGIES(ASCEND_SCATTER_ROW)};
#undef ASCEND_SCATTER_ROW

bool KeepBetter(std::optional<Plan>& best, std::optional<Plan> plan) {
  if (!plan || (best && best->estimate.rank_us() <= plan->estimate.rank_us())) return false;
  best = std::move(plan);
  return true;
}

// The only search.
template <typename Builder>
std::optional<Plan> Search(const Ladders& ladders, const Builder& build) {
  // Rounding makes times uneven, so a ladder gets this many tries after its best choice.
  constexpr int kPatience = 2;
  std::optional<Plan> best;
  for (const Ladder& ladder : ladders) {
    std::optional<Plan> best_of_ladder;
    int misses = 0;
    for (auto choice = ladder.begin(); choice != ladder.end() && misses < kPatience; ++choice) {
      std::optional<Plan> plan = build(*choice);
      if (!plan) continue;
      plan->decision.choice = *choice;
      misses = KeepBetter(best_of_ladder, std::move(plan)) ? 0 : misses + 1;
    }
    KeepBetter(best, std::move(best_of_ladder));
  }
  return best;
}

bool IsDisabled(size_t strategy, const Problem& problem) {
  return ((problem.platform().disabled_strategies >> strategy) & 1U) != 0;
}

Obstacle ObstacleTo(size_t strategy, const Problem& problem) {
  const StrategyRow& row = kStrategies[strategy];
  if (IsDisabled(strategy, problem)) return kIsDisabled;
  if (problem.task.finds_positions && !row.finds_positions) return "it cannot find positions";
  if (problem.tuples.depth != 0 && !row.reads_tuples) return "it cannot read tuples";
  if (problem.gathers() && !row.gathers) return "it cannot gather its updates";
  return row.strategy.obstacle(problem);
}

Problem WithRowNumbers(Problem problem) {
  problem.tuples = {};
  return problem;
}

// A user cannot choose the indices, so the bad case counts too. It is rarer for an overwrite, which
// would then keep only one of its updates.
double OneIndexWeight(const Problem& problem) {
  return problem.reduction().combines() ? 1.0 / 3 : 0.1;
}

// One launch has the cores of the widest phase, and a barrier in place of each later start.
double SavedByJoiningUs(const Plan& plan, const Costs& costs) {
  double saved_us = costs.sync_all_us;
  uint32_t cores = 0;
  for (const ScatterLaunch& launch : plan.launches) {
    saved_us += costs.StartUs(launch.cores) - costs.sync_all_us;
    cores = std::max(cores, launch.cores);
  }
  return saved_us - costs.StartUs(cores);
}

std::optional<Plan> Corrected(std::optional<Plan> plan, const Problem& problem, size_t strategy) {
  if (!plan) return plan;
  if (problem.platform().joins_launches)
    plan->estimate.even_us -= SavedByJoiningUs(*plan, problem.costs());
  const auto [added_us, factor] = problem.platform().tuning.corrections[strategy];
  plan->estimate = {added_us + factor * plan->estimate.even_us,
                    factor * plan->estimate.one_index_extra_us, OneIndexWeight(problem)};
  return plan;
}

std::optional<Plan> BuildTransposed(const Problem& problem, Decision decision) {
  const std::optional<Transposition> transposition = TranspositionOf(problem);
  const std::vector<Choice> choices = std::exchange(decision.copies, {});
  if (!transposition || transposition->copies.size() != choices.size()) return std::nullopt;
  std::optional<Plan> plan = Build(transposition->packed, decision);
  for (size_t i = 0; plan && i < choices.size(); ++i) {
    const OperandCopy& copy = transposition->copies[i];
    const auto copying =
        Corrected(BuildCopy(copy, problem.platform(), choices[i]), problem, kStrategies.size());
    if (!copying) return std::nullopt;
    Surround(*plan, copy, *copying);
  }
  return plan && plan->workspace_bytes <= kMostWorkspaceBytes ? plan : std::nullopt;
}

// Searches the choices of one strategy for `inner`. The passes of `decision` lead from that problem
// to the whole one.
Offer SearchStrategy(const Problem& whole, const Problem& inner, Decision decision) {
  const StrategyRow& row = kStrategies[decision.strategy];
  if (const Obstacle obstacle = ObstacleTo(decision.strategy, inner))
    return {decision.name(), {}, *obstacle};
  Offer offer = {decision.name(), {}, row.strategy.if_none_fits};
  const auto if_built = [&](std::optional<Plan> plan) -> std::optional<Plan> {
    if (!plan || HasAllKernels(whole.platform(), *plan)) return plan;
    offer.refusal = kIsNotBuilt;
    return std::nullopt;
  };
  const auto best = Search(row.strategy.candidates(inner), [&](const Choice& choice) {
    return Corrected(if_built(row.strategy.build(inner, choice)), inner, decision.strategy);
  });
  if (!best) return offer;
  decision.choice = best->decision.choice;
  offer.plan = if_built(Build(whole, decision));
  return offer;
}

Offer SearchTransposed(const Problem& problem) {
  if (IsDisabled(kStrategies.size(), problem)) return {kTransposed, {}, kIsDisabled};
  if ((problem.platform().absent_kernels & InfoOf(Kernel::kTranspose).bit()) != 0)
    return {kTransposed, {}, kIsNotBuilt};
  if (problem.gathers()) return {kTransposed, {}, "it cannot gather its updates"};
  const std::optional<Transposition> transposition = TranspositionOf(WithRowNumbers(problem));
  Offer offer = {
      kTransposed, {}, "no lanes share their indices and lie apart, or their copies would not fit"};
  if (!transposition) return offer;
  Decision decision = {0, {}, problem.tuples.depth != 0};
  for (const OperandCopy& copy : transposition->copies) {
    const auto copying =
        Search(CopyCandidates(copy, problem.platform()),
               [&](const Choice& choice) { return BuildCopy(copy, problem.platform(), choice); });
    if (!copying) return offer;
    decision.copies.push_back(copying->decision.choice);
  }
  for (; decision.strategy < kStrategies.size(); ++decision.strategy)
    KeepBetter(offer.plan, SearchStrategy(problem, transposition->packed, decision).plan);
  return offer;
}

}  // namespace

uint32_t DisabledStrategies() {
  const char* setting = std::getenv(kDisableVariable);
  std::string names = setting == nullptr ? "" : setting;
  std::replace(names.begin(), names.end(), ',', ' ');
  std::istringstream words(names);
  uint32_t disabled = 0;
  for (std::string name; words >> name;) {
    FindByName(kStrategyNames, name, ErrorKind::kValue, "a name in ", kDisableVariable);
    disabled |= 1U << StrategyNumber(name);
  }
  return disabled;
}

Offer OfferOf(std::string_view strategy, const Problem& problem) {
  if (strategy == kTransposed) return SearchTransposed(problem);
  const size_t row = StrategyNumber(strategy);
  const bool has_tuples = problem.tuples.depth != 0;
  Offer offer = SearchStrategy(problem, WithRowNumbers(problem), {row, {}, has_tuples});
  if (has_tuples) KeepBetter(offer.plan, SearchStrategy(problem, problem, {row, {}}).plan);
  return offer;
}

std::optional<Plan> Build(const Problem& problem, const Decision& decision) {
  const StrategyRow& row = kStrategies[decision.strategy];
  std::optional<Plan> plan;
  if (decision.flattens_first) {
    plan = Build(WithRowNumbers(problem),
                 {decision.strategy, decision.choice, false, decision.copies});
    if (plan) FlattenFirst(*plan, problem);
  } else if (!decision.copies.empty()) {
    plan = BuildTransposed(problem, decision);
  } else if (!ObstacleTo(decision.strategy, problem)) {
    plan = Corrected(row.strategy.build(problem, decision.choice), problem, decision.strategy);
  }
  if (!plan) return plan;
  plan->decision = decision;
  for (const ScatterLaunch& launch : plan->launches) {
    // Such a launch would silently do nothing.
    if (!InfoOf(launch.kernel).Takes(launch.dtype))
      throw std::logic_error("a plan names a kernel that is not built");
  }
  return plan;
}

std::optional<Plan> BestPlan(const Problem& problem) {
  std::optional<Plan> best;
  for (const std::string_view strategy : kStrategyNames)
    KeepBetter(best, OfferOf(strategy, problem).plan);
  return best;
}

Plan RequireBestPlan(const Problem& problem) {
  if (std::optional<Plan> plan = BestPlan(problem)) return std::move(*plan);
  std::string reasons;
  for (const std::string_view strategy : kStrategyNames)
    reasons += Concat("\n  ", strategy, ": ", OfferOf(strategy, problem).refusal);
  Refuse(ErrorKind::kValue, "no strategy can serve this call:", reasons);
}

Plan ForcedPlan(std::string_view strategy, const Problem& problem) {
  Offer offer = OfferOf(strategy, problem);
  if (!offer.plan)
    Refuse(ErrorKind::kValue, "strategy '", strategy, "' cannot serve this call: ", offer.refusal);
  return std::move(*offer.plan);
}

std::string Describe(const Plan& plan) {
  const Decision& decision = plan.decision;
  std::string text(decision.name());
  for (const ScatterLaunch& launch : plan.launches) {
    text +=
        Concat(&launch == plan.launches.data() ? "" : "; then", " on ", launch.cores, " cores: ");
    WithTiling(launch, [&](const auto& tiling) { text += DescribeWork(tiling); });
    text += Concat(", ", launch.ub_bytes, " bytes of UB");
  }
  if (plan.workspace_bytes != 0) text += Concat("; ", plan.workspace_bytes, " bytes of workspace");
  text += Concat("; choice: ", kStrategyNames[decision.strategy]);
  std::istringstream names(std::string(kStrategies[decision.strategy].strategy.choice_names));
  const int64_t* value = decision.choice.data();
  for (std::string name; names >> name;) text += Concat(" ", name, "=", *value++);
  return text;
}

}  // namespace ascend_scatter
