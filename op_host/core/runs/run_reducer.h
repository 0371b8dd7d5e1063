// The buffers and the cycles of sorting updates and reducing their runs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "op_host/core/primitives/sort.h"
#include "op_host/core/runs/values.h"
#include "op_kernel/contract/runs.h"

namespace ascend_scatter {

// For `slots` updates, which is a whole number of repeats.
inline RunReducerBuffers RunReducerBuffersFor(const Problem& problem, int64_t slots) {
  RunReducerBuffers buffers{};
  buffers.sort = SortBuffersFor(slots + kUnzipSlack);
  if (ValueWords(problem) == 2)
    buffers.pairs = BufferOfBytes(TotalBytes(buffers.sort.input) + slots / 8);
  buffers.ramp = BufferOfWords(slots);
  buffers.scratch = ScratchBuffersFor(slots);
  return buffers;
}

// When `updates` are dealt to `targets` at random.
inline double LongestRun(double updates, double targets) {
  const double mean = updates / targets;
  if (mean > 8) return std::min(mean + std::sqrt(2 * mean * std::log(targets)), updates);
  // Poisson's law gives how many targets expect a run of each length.
  double length = 1;
  for (double longer = targets * std::exp(-mean) * mean * mean / 2;
       length < mean || longer > 0.7;) {
    ++length;
    longer *= mean / (length + 1);
  }
  return std::min(length, std::max(updates, 1.0));
}

// Each round doubles the distance, and one more round finds that no run is that long.
inline double ScanRunsCycles(const Problem& problem, double count, double longest_run) {
  const double rounds = std::ceil(std::log2(std::max(longest_run, 1.0)));
  const double gathering_rounds = std::log2(kBlockWords);
  return (rounds + 1) * (MarkCycles(count) + CompactCycles(count)) +
         std::min(rounds + 1, gathering_rounds) * GatherCycles(count) +
         std::min(rounds, gathering_rounds) * GatherValuesCycles(problem, count) +
         rounds * (CombineValuesCycles(problem, count) + ReplaceValuesCycles(problem, count));
}

// From writing the keys of `count` updates to having their records.
inline double ReduceCycles(const Problem& problem, double count, double targets, bool reduces) {
  const double sorting = OneInputCycles(kSortGroup) + SortCycles(count) + UnzipCycles(count);
  const double fetching = OneInputCycles(count) + GatherValuesCycles(problem, count) +
                          InstructionCycles(price::kOneInput, count);
  const double scanning = reduces && problem.reduction().combines()
                              ? ScanRunsCycles(problem, count, LongestRun(count, targets))
                              : 0;
  const double keeping = (reduces ? GatherCycles(count) : 0) + MarkCycles(count) +
                         Real(1 + ValueWords(problem)) * CompactCycles(count);
  return sorting + fetching + scanning + keeping;
}

}  // namespace ascend_scatter
