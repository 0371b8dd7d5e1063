// The buffers and the cycles of loading the sources and the weights of one chunk.
#pragma once

#include <cstdint>

#include "op_host/core/planner/problem.h"
#include "op_host/core/primitives/layout.h"
#include "op_host/core/rows/row_writer.h"
#include "op_host/core/runs/run_reducer.h"

namespace ascend_scatter {

// The arrays are long enough to be transposed.
inline SourceBuffers SourceBuffersFor(const Problem& problem, int64_t length) {
  if (!problem.gathers()) return {};
  const int64_t words = PlaneWords(length);
  const bool needs_two = problem.weighs() || problem.task.gathering.index_bytes > kWordBytes;
  return {BufferOfWords(problem.weighs() ? 2 * words : words),
          BufferOfWords(needs_two ? 2 * words : words), BufferOfBits(words)};
}

inline RowCost FetchSourcesCost(const Problem& problem, double count) {
  if (!problem.gathers()) return {0, 0};
  const Costs& costs = problem.costs();
  const ScatterGathering& gathering = problem.task.gathering;
  const double weights = gathering.weights == Weights::kPerRow ? 1 : 0;
  const Transfer loads = {1 + weights, 1 + weights,
                          count * (gathering.index_bytes + weights * kWordBytes)};
  return {loads.LoadCycles(costs) + costs.load_latency + 2 * costs.IssueStep() +
              costs.AsInt32(gathering.index_bytes, count) +
              (gathering.wraps ? costs.Wrap(count) : 0) + costs.MarkInRange(count) +
              (gathering.traps ? costs.CountMarks(count) : costs.TwoInputs(count / 32)),
          loads.GmBytes(costs)};
}

// The kernel's SourceChunk::At.
inline double SourcesAtCycles(const Problem& problem, double count) {
  if (!problem.gathers()) return 0;
  const Costs& costs = problem.costs();
  return 2 * costs.OneInput(count) + costs.Mark(count) + costs.ReplaceMarked(count) +
         (problem.weighs() ? 2 : 1) * costs.Gather(count);
}

}  // namespace ascend_scatter
