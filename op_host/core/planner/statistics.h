// What to expect of indices that are spread evenly. The planner never sees the real ones.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "op_host/core/integers.h"

namespace ascend_scatter {

// The most that any of `shares` gets, when things are dealt at random and each expects `mean`.
inline double BusiestShare(double mean, int64_t shares) {
  // sqrt(2 ln n) standard deviations is an upper bound, and a few dozen shares stay this far below.
  constexpr double kPartOfBound = 0.8;
  return mean + kPartOfBound * std::sqrt(2 * mean * std::log(Real(shares)));
}

// How many of `targets` get at least one of `hits` that are dealt at random.
inline double DistinctTargets(double hits, double targets) {
  return -targets * std::expm1(-hits / targets);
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

// The chance that a target gets at least `least` updates, if it gets `mean` on average.
inline double ChanceOfAtLeast(int least, double mean) {
  double fewer = 0;
  double exactly = std::exp(-mean);
  for (int count = 0; count < least; exactly *= mean / ++count) fewer += exactly;
  return std::max(1 - fewer, 0.0);
}

}  // namespace ascend_scatter
