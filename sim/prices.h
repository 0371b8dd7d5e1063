// The cost model's prices, in cycles of one vector core. docs/performance.md gives their sources.
// A price changes only for a published measurement.
#pragma once

#include <algorithm>
#include <cstdint>

namespace sim::price {

inline constexpr int kScalarStore = 26;
inline constexpr int kScalarStorePaysFor = 2;
inline constexpr int kScalarUpdate = 51;
inline constexpr int kScalarUpdatePaysFor = 3;
inline constexpr int kScalarLoad = 32;
inline constexpr double kIssue = 3;

inline constexpr double kLeastVector = 3;
inline constexpr double kColdVector = 25;

struct Vector {
  double per_repeat;
  double least = kLeastVector;
  double extra = 0;

  double Cycles(uint64_t bytes) const {
    const uint64_t repeats = (bytes + 255) / 256;
    return std::max(least, per_repeat * static_cast<double>(repeats) + extra);
  }
};

inline constexpr Vector kOneInput = {1};
inline constexpr Vector kTwoInputs = {2};
inline constexpr Vector kDivide = {4};
inline constexpr Vector kCompare = {2, 7};
inline constexpr Vector kCompareScalar = {1, 7};
inline constexpr Vector kGather32 = {12, kLeastVector, 3};
inline constexpr Vector kGather16 = {24, kLeastVector, 3};
inline constexpr Vector kGatherMask = {14};
// A repeat writes 32 records.
inline constexpr Vector kSort32 = {16, kLeastVector, 20};

inline double Merge(uint64_t records) { return 0.61 * static_cast<double>(records) + 20; }

inline constexpr double kLoadLatency = 220;
inline constexpr double kStoreLatency = 145;

inline double Load(double bursts, double bytes) { return std::max(21.0, 8 * bursts + bytes / 47); }

inline double Store(double bursts, double bytes) {
  return std::max(bytes < 32 ? 110.0 : 60.0, 8 * bursts + bytes / 66);
}

inline double BurstBytes(uint64_t address, uint64_t bytes) {
  return static_cast<double>(std::max<uint64_t>(bytes, 64)) * (address % 32 == 0 ? 1 : 1.3);
}

inline double LaunchUs(double slowest_core_us, double gm_bytes) {
  return 3 + std::max(slowest_core_us, gm_bytes / 1.5e6);
}

}  // namespace sim::price
