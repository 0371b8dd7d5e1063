// Which values the vector unit can combine, and the cycles of steps on them.
#pragma once

#include <optional>
#include <string_view>

#include "op_host/core/planner/problem.h"
#include "op_host/core/primitives/word_ops.h"

namespace ascend_scatter {

// Why runs cannot be reduced on the vector unit. The sort is stable, so an overwrite keeps its
// order. Other runs are combined as a tree.
inline std::optional<std::string_view> RunObstacle(const Problem& problem) {
  const ReductionInfo& reduction = problem.reduction();
  if (!reduction.combines()) return std::nullopt;
  if (!problem.may_reorder())
    return "it reorders float arithmetic, which deterministic mode forbids";
  if (reduction.needs_count && !problem.is_float()) return "the vector unit cannot divide integers";
  if (reduction.needs_count && problem.update_count() == INT32_MAX)
    return "a count could overflow 32 bits";
  if (problem.element_bytes() > kWordBytes && (!reduction.has_pairs || problem.task.scaled))
    return "the vector unit cannot multiply int64";
  return std::nullopt;
}

inline bool HasPositions(const Problem& problem) {
  return problem.task.finds_positions && problem.reduction().combines();
}

// Why an earlier launch cannot combine some updates of a row into a total.
inline std::optional<std::string_view> TotalsObstacle(const Problem& problem) {
  if (!problem.may_reorder())
    return "it reorders float arithmetic, which deterministic mode forbids";
  if (problem.reduction().needs_count && !problem.is_float())
    return "the total of an integer mean would need 64 bits";
  return std::nullopt;
}

// In the value of one record.
inline int64_t ValueWords(const Problem& problem) {
  const bool counted = problem.is_float() && problem.reduction().needs_count;
  return problem.element_bytes() > kWordBytes || counted || HasPositions(problem) ? 2 : 1;
}

inline double GatherValuesCycles(const Problem& problem, double count) {
  return GatherCycles(count) +
         Real(ValueWords(problem) - 1) * InstructionCycles(price::kGather32, count);
}

inline double ReplaceValuesCycles(const Problem& problem, double count) {
  return Real(ValueWords(problem)) * ReplaceMarkedCycles(count);
}

// Both steps of the kernel's Winners.
inline double WinnersCycles(const Problem& problem, double count) {
  return (problem.is_float() ? 2 : 1) * (MarkCycles(count) + ReplaceMarkedCycles(count));
}

inline double CombineValuesCycles(const Problem& problem, double count) {
  if (!problem.reduction().combines()) return 0;
  if (HasPositions(problem))
    return InstructionCycles(price::kTwoInputs, count) + TwoInputCycles(count) +
           WinnersCycles(problem, count) + OneInputCycles(count);
  if (problem.element_bytes() <= kWordBytes)
    return TwoInputCycles(count) +
           Real(ValueWords(problem) - 1) * InstructionCycles(price::kTwoInputs, count);
  // A sum of int64. Picking one takes about half as long again.
  const double sum = 2 * OneInputCycles(count) + 3 * TwoInputCycles(count) + MarkCycles(count) +
                     ReplaceMarkedCycles(count);
  return problem.reduction().reordering == Reordering::kSameResult ? 1.5 * sum : sum;
}

}  // namespace ascend_scatter
