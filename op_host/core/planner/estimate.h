// What all estimates share. An estimate adds up the expected prices of what a kernel would do if
// its indices were spread evenly. Each part of the kernel has its terms in the host file of the
// same name. Estimates only rank plans: a modelled time comes from running the kernel in the
// simulator.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "chip/prices.h"
#include "op_host/core/integers.h"
#include "op_host/core/planner/platform.h"
#include "op_host/core/planner/problem.h"

namespace ascend_scatter {

namespace price = chip::price;

// How many jobs the busiest core gets.
inline double Rounds(int64_t jobs, const Platform& platform) {
  return Real(CeilDiv(jobs, platform.vector_cores));
}

inline double LaunchUs(const Platform& platform, int64_t jobs, double core_cycles,
                       double gm_bytes) {
  return price::LaunchUs(price::kExpected, CoresFor(jobs, platform),
                         core_cycles / platform.clock_mhz, gm_bytes);
}

// If all indices are equal, one core gets every update of a group of `lanes` lanes.
inline double OneIndexUs(const Problem& problem, const Platform& platform, int64_t lanes,
                         double cycles_per_update) {
  const int64_t groups = problem.group_count(lanes);
  return Rounds(groups, platform) * Real(lanes * problem.update_count()) * cycles_per_update /
         platform.clock_mhz;
}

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

}  // namespace ascend_scatter
