// The buffers and the cycles of collecting hits and sorting them by row.
#pragma once

#include <algorithm>
#include <cstdint>

#include "op_host/core/planner/statistics.h"
#include "op_host/core/primitives/buffers.h"
#include "op_host/core/primitives/indices.h"
#include "op_kernel/contract/rows.h"

namespace ascend_scatter {

inline constexpr int64_t kMostListHits = 4096;

// `capacity` is a whole number of repeats, and at least one chunk's slots.
inline HitListBuffers HitListBuffersFor(const Problem& problem, int64_t capacity) {
  return {SortBuffersFor(capacity + kSortRepeat), BufferOfWords(capacity), BufferOfWords(capacity),
          BufferOfBits(capacity), BufferOfWords(problem.weighs() ? 2 * capacity : 0)};
}

inline double AppendCycles(const Problem& problem, double candidates, double found) {
  const Costs& costs = problem.costs();
  const double taking = 3 * costs.Instruction(costs.one_input, found) + 2 * costs.OneInput(found) +
                        costs.Instruction(costs.gather32, found) +
                        (problem.weighs() ? 2 : 1) * costs.Gather(found);
  return costs.MarkInShortRange(candidates) + costs.Compact(candidates) +
         std::min(found, 1.0) * taking;
}

// If a launch reads totals, they are set apart from the updates.
inline double FindTotalsCycles(const Costs& costs, double hits) {
  return costs.OneInput(2 * hits) + costs.Mark(hits) + costs.Compact(hits);
}

inline double CutAtMarksCycles(const Problem& problem, double hits, double runs) {
  const Costs& costs = problem.costs();
  const double following = problem.weighs() ? costs.OneInput(hits) + 2 * costs.Gather(hits) : 0;
  return following + costs.Instruction(costs.gather_mask, hits) + costs.Compact(hits) +
         2 * costs.OneInput(runs);
}

inline double CutIntoRunsCycles(const Problem& problem, double hits, double targets) {
  const Costs& costs = problem.costs();
  return costs.OneInput(hits) + costs.Gather(hits) + costs.Mark(hits) +
         CutAtMarksCycles(problem, hits, DistinctTargets(hits, targets));
}

inline double SortIntoRunsCycles(const Problem& problem, double hits, double targets) {
  const Costs& costs = problem.costs();
  const double marking = costs.OneInput(hits) + costs.Instruction(costs.gather32, hits) +
                         costs.Gather(hits) + costs.Mark(hits);
  const double runs = DistinctTargets(hits, targets);
  const double keeping = problem.reduction().combines()
                             ? costs.Gather(hits) + CutAtMarksCycles(problem, hits, runs)
                             : costs.Compact(hits) + costs.Instruction(costs.gather32, runs) +
                                   costs.Gather(runs) + costs.OneInput(runs);
  return costs.Sort(hits) + marking + keeping;
}

}  // namespace ascend_scatter
