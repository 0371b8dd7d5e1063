// The buffers and the cycles of sorting updates and reducing their runs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "op_host/core/planner/statistics.h"
#include "op_host/core/runs/values.h"
#include "op_kernel/contract/ub.h"

namespace ascend_scatter {

// Of all the planes of an array of `count` words.
inline int64_t PlaneWords(int64_t count) {
  const int64_t words = RoundUp(count, kTransposedWords);
  return words % kConflictingWords == 0 ? words + kTransposedWords : words;
}

// An array holds its own planes.
inline int64_t ArrayLength(int64_t slots) {
  return RoundUp(PlaneWords(RoundUp(slots, kArrayMultiple)), kArrayMultiple);
}

// For arrays of at least `slots` words, and at least `offsets` offsets.
inline RunReducerBuffers RunReducerBuffersFor(const Problem& problem, int64_t slots,
                                              int64_t offsets = 0) {
  const int64_t length = ArrayLength(std::max(slots, offsets));
  RunReducerBuffers buffers{};
  buffers.sort = SortBuffersFor(length);
  if (ValueWords(problem) == 2) buffers.pairs = BufferOfBytes(TotalBytes(buffers.sort));
  buffers.offsets = BufferOfWords(std::max(length / kPlanes, offsets));
  buffers.masks = BufferOfBytes(kRunMasks * RoundUp(length / 8, chip::kRepeatBytes));
  return buffers;
}

inline double ScanRunsCycles(const Problem& problem, double words, double longest_run) {
  const Costs& costs = problem.costs();
  const auto combining = [&](double count) {
    return costs.Mark(count) + CombineValuesCycles(problem, count) +
           ReplaceValuesCycles(problem, count);
  };
  const double width = words / kPlanes;
  // Each round doubles the distance, and one more finds that no run is that long.
  const double rounds = std::max(std::ceil(std::log2(longest_run / kPlanes)), 0.0);
  const double testing = costs.Gather(width) + costs.Compact(width);
  const double along_last_plane =
      costs.OneInput(width) + testing + costs.Mark(width) +
      rounds * (testing + GatherValuesCycles(problem, width) + combining(width));
  const double into_other_planes = costs.Gather(width) + GatherValuesCycles(problem, width) +
                                   Real(1 + ValueWords(problem)) * costs.OneInput(words) +
                                   combining(7 * width);
  return combining(7 * width) + combining(6 * width) + combining(4 * width) + along_last_plane +
         into_other_planes;
}

// From `slots` that are sorted, and hold `updates` for `targets`, to their records.
inline double ReduceCycles(const Problem& problem, double slots, double updates, double targets,
                           bool reduces) {
  const Costs& costs = problem.costs();
  const double words = InWholeSteps(slots);
  const double finding_next =
      reduces ? costs.OneInput(words) + costs.Gather(words / kPlanes) + costs.Transpose(words) : 0;
  const double marking =
      costs.Transpose(words, 2) + finding_next + costs.Transpose(words) + costs.Mark(words);
  const double fetching =
      ValueWords(problem) == 2 ? costs.OneInput(words) + GatherValuesCycles(problem, words) : 0;
  // The chance that some key occurs twice.
  const double repeats = reduces ? -std::expm1(DistinctTargets(updates, targets) - updates) : 0;
  const double scanning =
      problem.reduction().combines()
          ? repeats * ScanRunsCycles(problem, words, LongestRun(updates, targets))
          : 0;
  const double keeping = Real(ValueWords(problem)) * costs.Transpose(words) +
                         Real(1 + ValueWords(problem)) * costs.Compact(words);
  return marking + fetching + scanning + keeping;
}

}  // namespace ascend_scatter
