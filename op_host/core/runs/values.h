// The values that the vector unit combines: which it can take, and the cycles of their steps.
#pragma once

#include <cstdint>

#include "op_host/core/planner/problem.h"
#include "op_host/core/primitives/buffers.h"

namespace ascend_scatter {

// Why runs cannot be reduced on the vector unit. The sort is stable, so an overwrite keeps its
// order. Other runs are combined as a tree.
inline Obstacle RunObstacle(const Problem& problem) {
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
inline Obstacle TotalsObstacle(const Problem& problem) {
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
  const Costs& costs = problem.costs();
  return costs.Gather(count) +
         Real(ValueWords(problem) - 1) * costs.Instruction(costs.gather32, count);
}

inline double ReplaceValuesCycles(const Problem& problem, double count) {
  return Real(ValueWords(problem)) * problem.costs().ReplaceMarked(count);
}

// Both steps of the kernel's Winners.
inline double WinnersCycles(const Problem& problem, double count) {
  return (problem.is_float() ? 2 : 1) *
         (problem.costs().Mark(count) + problem.costs().ReplaceMarked(count));
}

inline double CombineValuesCycles(const Problem& problem, double count) {
  const Costs& costs = problem.costs();
  if (!problem.reduction().combines()) return 0;
  if (HasPositions(problem))
    return costs.Instruction(costs.two_inputs, count) + costs.TwoInputs(count) +
           WinnersCycles(problem, count) + costs.OneInput(count);
  if (problem.element_bytes() <= kWordBytes)
    return costs.TwoInputs(count) +
           Real(ValueWords(problem) - 1) * costs.Instruction(costs.two_inputs, count);
  // A sum of int64. Picking one takes about half as long again.
  const double sum = 2 * costs.OneInput(count) + 3 * costs.TwoInputs(count) + costs.Mark(count) +
                     costs.ReplaceMarked(count);
  return problem.reduction().reordering == Reordering::kSameResult ? 1.5 * sum : sum;
}

inline UbBuffer HalvesBufferFor(const Problem& problem, int64_t slots) {
  return BufferOfBytes(problem.element_bytes() == 1 ? 2 * slots : 0);
}

// An integer passes through a floating-point type.
inline double ToWordsCycles(const Problem& problem, double slots) {
  if (problem.element_bytes() >= kWordBytes) return 0;
  return (problem.is_float() ? 1 : 2) * problem.costs().OneInput(slots);
}

inline double ToElementsCycles(const Problem& problem, double slots) {
  if (problem.element_bytes() >= kWordBytes) return 0;
  const int wrapping_shifts = problem.is_float() ? 0 : 2;
  const int casts = problem.element_bytes() == 1 ? 3 : 1;
  return (wrapping_shifts + casts) * problem.costs().OneInput(slots);
}

}  // namespace ascend_scatter
