// The prices by which plans are compared, in cycles of one vector core. They follow the cost model
// of docs/performance.md, but only rank plans: modelled times come from running the kernel.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "op_host/core/platform.h"
#include "op_kernel/contract/tiling.h"

namespace ascend_scatter {

inline constexpr double kScalarStoreCycles = 26;
inline constexpr double kScalarUpdateCycles = 51;
inline constexpr double kScalarLoadCycles = 32;
inline constexpr double kIssueCycles = 3;
// What a barrier adds to the vector instruction after it.
inline constexpr double kVectorStepCycles = 27;
inline constexpr double kLoadLatencyCycles = 220;
inline constexpr double kStoreLatencyCycles = 145;

constexpr double Real(int64_t count) { return static_cast<double>(count); }

// For `steps` instructions, each behind a barrier, whose prices a repeat add up to `repeat_cycles`.
constexpr double VectorCycles(double steps, double repeat_cycles, double words) {
  return steps * kVectorStepCycles + repeat_cycles * words / kCompareLanes;
}

inline double RampCycles(double words) {
  return 8 * kScalarStoreCycles + VectorCycles(std::log2(words / 8), 1, words);
}

inline double SortCycles(double records) {
  const double passes = std::ceil(std::log2(std::max(records / kSortGroup, 1.0)) / 2);
  return (passes + 1) * (kVectorStepCycles + 20) + records * (0.5 + passes * 0.61 + 0.2);
}

// One round of a binary search for all targets.
constexpr double SearchRoundCycles(double targets) { return VectorCycles(7, 18, targets); }

struct Transfer {
  double instructions = 0;
  double bursts = 0;
  double bytes = 0;
  bool aligned = true;

  double LoadCycles() const { return std::max(21 * instructions, 8 * bursts + bytes / 47); }
  double StoreCycles() const {
    return std::max((bytes < 32 ? 110 : 60) * instructions, 8 * bursts + bytes / 66);
  }
  // The model weighs a misaligned burst at 1.3, but some of a misaligned panel's are aligned.
  double GmBytes() const { return std::max(bytes, 64 * bursts) * (aligned ? 1 : 1.25); }
};

// The slowest core or the chip's bandwidth, whichever takes longer.
inline double EstimateUs(const Platform& platform, double core_cycles, double gm_bytes) {
  constexpr double kLaunchUs = 3;
  constexpr double kGmBytesPerUs = 1.5e6;
  return kLaunchUs + std::max(core_cycles / platform.clock_mhz, gm_bytes / kGmBytesPerUs);
}

// Real indices are seldom even, and whoever owns a hot one gets all of its updates. This much is
// set against a plan that deals `targets` out to several cores, so that it loses a near tie.
inline double HotTargetHits(double updates, double targets) {
  return 0.07 * updates / std::cbrt(targets);
}

// The most that any of `shares` gets, when each expects `mean` of things dealt at random.
inline double BusiestShare(double mean, int64_t shares) {
  return mean + std::sqrt(2 * mean * std::log(Real(shares))) * 0.8;
}

}  // namespace ascend_scatter
