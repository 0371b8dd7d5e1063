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
inline HitListBuffers HitListBuffersFor(int64_t capacity) {
  return {SortBuffersFor(capacity + kSortRepeat), BufferOfWords(capacity), BufferOfWords(capacity),
          BufferOfBits(capacity)};
}

inline double AppendCycles(const Problem& problem, double candidates, double found) {
  const Costs& costs = problem.costs();
  const double taking = 3 * costs.Instruction(costs.one_input, found) + 3 * costs.OneInput(found) +
                        costs.Instruction(costs.gather32, found) + costs.Gather(found);
  return costs.MarkInRange(candidates) + costs.Compact(candidates) + std::min(found, 1.0) * taking;
}

inline double CutIntoRunsCycles(const Problem& problem, double hits) {
  const Costs& costs = problem.costs();
  return costs.OneInput(hits) + costs.Gather(hits) + costs.Mark(hits) + 2 * costs.Compact(hits);
}

inline double SortIntoRunsCycles(const Problem& problem, double hits, double targets) {
  const Costs& costs = problem.costs();
  const double marking = costs.OneInput(hits) + costs.Instruction(costs.gather32, hits) +
                         costs.Gather(hits) + costs.Mark(hits);
  const double runs = DistinctTargets(hits, targets);
  const double keeping = problem.reduction().combines()
                             ? costs.Gather(hits) + costs.Compact(hits)
                             : costs.Instruction(costs.gather32, runs) + costs.Gather(runs);
  return costs.Sort(hits) + marking + costs.Compact(hits) + keeping;
}

}  // namespace ascend_scatter
