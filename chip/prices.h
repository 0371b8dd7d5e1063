// The cost model's prices, in cycles of one vector core unless a name says otherwise. The simulator
// charges them, and the planner estimates with them. docs/performance.md gives their sources.
// A price changes only for a published measurement.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "chip/memory.h"

namespace chip::price {

// Prices with no good published measurement. Each has an expected and a pessimistic value.
struct Uncertain {
  std::string_view name;
  double scalar_factor;  // Multiplies each scalar load and store.
  double vector_issue;   // On pipe S, for each vector call, with its mask set-up.
  double after_barrier;  // Added to the first vector instruction after a wait or a barrier.
  double gather_factor;
  double least_store_within_block;  // For a DMA out of 32 bytes or less.
  double launch_us;
  double launch_us_per_core;
};

inline constexpr Uncertain kExpected = {"expected", 1, 7, 31, 1, 0, 3, 1.0 / 16};
inline constexpr Uncertain kPessimistic = {"pessimistic", 1.3, 23, 75, 2, 360, 4, 1.0 / 8};
inline constexpr std::array kSets = {kExpected, kPessimistic};

// The price of a scalar store includes some of the loads just before it, which are then free. An
// update is a store to an address that was just loaded.
inline constexpr int kScalarStore = 26;
inline constexpr int kLoadsPaidByStore = 2;
inline constexpr int kScalarUpdate = 51;
inline constexpr int kLoadsPaidByUpdate = 3;
inline constexpr int kScalarLoad = 32;
// On pipe S, for each instruction other than a vector call.
inline constexpr double kIssue = 3;

inline constexpr double kLeastVector = 3;
// Extra cycles for a vector call with two inputs that is given an element count, or runs under a
// partial mask.
inline constexpr double kCountForm = 16;

// UB's banks form this many groups, and consecutive blocks lie in consecutive groups. A repeat that
// needs eight blocks of one group, as with a block stride of 16, takes eight times as long.
inline constexpr uint32_t kBankGroups = 16;
inline constexpr double kBankConflictFactor = 8;

struct Vector {
  double per_repeat;
  double per_call = 0;
  double least = kLeastVector;

  constexpr double ForRepeats(double repeats) const {
    return std::max(least, per_repeat * repeats) + per_call;
  }

  constexpr double ForBytes(uint64_t bytes) const {
    const uint64_t repeats = (bytes + kRepeatBytes - 1) / kRepeatBytes;
    return ForRepeats(static_cast<double>(repeats));
  }
};

inline constexpr Vector kOneInput = {1};
inline constexpr Vector kTwoInputs = {2, kCountForm};
// The repeat form, with every element of each repeat taking part.
inline constexpr Vector kTwoInputsFullMask = {2};
inline constexpr Vector kCopy = {2};
// For the bytes that are written. One repeat of TransDataTo5HD writes 512.
inline constexpr Vector kTranspose = {2};
// On pipe S, for setting the 32 addresses of a TransDataTo5HD.
inline constexpr double kTransposeAddresses = 64;
inline constexpr Vector kGatherBlocks = {2};
inline constexpr Vector kDivide = {4, kCountForm};
inline constexpr Vector kCompare = {2, kCountForm, 7};
inline constexpr Vector kCompareScalar = {1, 0, 7};
inline constexpr Vector kGather32 = {12, 3};
inline constexpr Vector kGather16 = {24, 3};
inline constexpr Vector kGatherMask = {14};
// One repeat sorts 32 records.
inline constexpr Vector kSort32 = {16, 20};
// Before a Select, the library writes the mask's address to UB and then loads it. Each of those
// instructions costs kLeastVector, and has a barrier after it.
inline constexpr int kStepsBeforeSelect = 2;

inline constexpr double kMergePerRecord = 1.24;
inline constexpr double kMergePerCall = 20;

inline constexpr double kLoadLatency = 220;
inline constexpr double kStoreLatency = 145;

// How long one DMA instruction occupies its pipe.
constexpr double Load(double bursts, double bytes) {
  return std::max(21.0, 8 * bursts + bytes / 47);
}

constexpr double Store(const Uncertain& prices, double bursts, double bytes) {
  return std::max({bytes < 32 ? 110.0 : 60.0, bytes <= 32 ? prices.least_store_within_block : 0,
                   8 * bursts + bytes / 66});
}

inline constexpr double kGmBytesPerUs = 1.5e6;
inline constexpr double kLeastBurstBytes = 64;
inline constexpr double kMisalignedFactor = 1.3;

// How many bytes of the chip's bandwidth one burst uses up.
constexpr double BurstBytes(double bytes, bool starts_on_block) {
  return std::max(bytes, kLeastBurstBytes) * (starts_on_block ? 1 : kMisalignedFactor);
}

constexpr double LaunchUs(const Uncertain& prices, double cores, double slowest_core_us,
                          double gm_bytes) {
  return prices.launch_us + prices.launch_us_per_core * cores +
         std::max(slowest_core_us, gm_bytes / kGmBytesPerUs);
}

}  // namespace chip::price
