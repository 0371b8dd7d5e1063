// The buffers and the cycles of sorting updates and reducing their runs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "op_host/core/primitives/planes.h"
#include "op_host/core/primitives/sort.h"
#include "op_host/core/runs/values.h"
#include "op_kernel/contract/runs.h"

namespace ascend_scatter {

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

inline double ScanRunsCycles(const Problem& problem, double words, double longest_run) {
  const auto combining = [&](double count) {
    return MarkCycles(count) + CombineValuesCycles(problem, count) +
           ReplaceValuesCycles(problem, count);
  };
  const double width = words / kPlanes;
  // Each round doubles the distance, and one more finds that no run is that long.
  const double rounds = std::max(std::ceil(std::log2(longest_run / kPlanes)), 0.0);
  const double testing = GatherCycles(width) + CompactCycles(width);
  const double along_last_plane =
      OneInputCycles(width) + testing + MarkCycles(width) +
      rounds * (testing + GatherValuesCycles(problem, width) + combining(width));
  const double into_other_planes = GatherCycles(width) + GatherValuesCycles(problem, width) +
                                   Real(1 + ValueWords(problem)) * OneInputCycles(words) +
                                   combining(7 * width);
  return combining(7 * width) + combining(6 * width) + combining(4 * width) + along_last_plane +
         into_other_planes;
}

// From `slots` that are sorted, and hold `updates` for `targets`, to their records.
inline double ReduceCycles(const Problem& problem, double slots, double updates, double targets,
                           bool reduces) {
  const double words = InWholeSteps(slots);
  const double finding_next =
      reduces ? OneInputCycles(words) + GatherCycles(words / kPlanes) + TransposeCycles(words) : 0;
  const double marking =
      TransposeCycles(words, 2) + finding_next + TransposeCycles(words) + MarkCycles(words);
  const double fetching =
      ValueWords(problem) == 2 ? OneInputCycles(words) + GatherValuesCycles(problem, words) : 0;
  // The chance that some key occurs twice.
  const double repeats = reduces ? -std::expm1(DistinctTargets(updates, targets) - updates) : 0;
  const double scanning =
      problem.reduction().combines()
          ? repeats * ScanRunsCycles(problem, words, LongestRun(updates, targets))
          : 0;
  const double keeping = Real(ValueWords(problem)) * TransposeCycles(words) +
                         Real(1 + ValueWords(problem)) * CompactCycles(words);
  return marking + fetching + scanning + keeping;
}

}  // namespace ascend_scatter
