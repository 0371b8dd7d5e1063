// The cost model's prices, in cycles of one vector core unless a name says otherwise. The simulator
// charges them, and the planner estimates with them. docs/performance.md gives their sources.
// A price changes only for a published measurement.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "chip/memory.h"

namespace chip {

// UB's banks form this many groups, and consecutive blocks lie in consecutive groups.
inline constexpr uint32_t kBankGroups = 16;
// The price of a scalar store includes some of the loads just before it, which are then free. An
// update is a store to an address that was just loaded.
inline constexpr int kLoadsPaidByStore = 2;
inline constexpr int kLoadsPaidByUpdate = 3;
// Before a Select, the library writes the mask's address to UB and then loads it. Each of those
// instructions is as short as a vector instruction can be, and has a barrier after it.
inline constexpr int kStepsBeforeSelect = 2;

struct VectorPrice {
  double per_repeat;
  // A call with two inputs takes 16 more if it is given an element count, or has a partial mask.
  double per_call = 0;
  double least = 3;

  constexpr double ForRepeats(double repeats) const {
    return std::max(least, per_repeat * repeats) + per_call;
  }

  constexpr double ForBytes(uint64_t bytes) const {
    const uint64_t repeats = (bytes + kRepeatBytes - 1) / kRepeatBytes;
    return ForRepeats(static_cast<double>(repeats));
  }
};

// The defaults are the expected prices.
struct Prices {
  double scalar_store = 26;
  double scalar_update = 51;
  double scalar_load = 32;
  double scalar_factor = 1;  // Multiplies those three.
  double issue = 3;          // On pipe S, for each instruction other than a vector call.
  double vector_issue = 7;   // On pipe S, for each vector call, with its mask set-up.
  // The kernel's own scalar instructions take 0.65 each. They are counted by its function calls, of
  // which an optimised build has about one for every six instructions. Inlined calls count too.
  double function_call = 4;

  double after_barrier = 31;  // Added to the first vector instruction after a wait or a barrier.
  // For a repeat that needs eight blocks of one bank group, as with a block stride of 16.
  double bank_conflict_factor = 8;
  VectorPrice one_input = {1};
  VectorPrice two_inputs = {2, 16};
  VectorPrice two_inputs_full_mask = {2};  // The repeat form, with every element taking part.
  VectorPrice copy = {2};
  VectorPrice transpose = {2};      // For the bytes that are written: 512 in each repeat.
  double transpose_addresses = 64;  // On pipe S, for setting the 32 addresses.
  VectorPrice gather_blocks = {2};
  VectorPrice divide = {4, 16};
  VectorPrice compare = {2, 16, 7};
  VectorPrice compare_scalar = {1, 0, 7};
  VectorPrice gather32 = {12, 3};
  VectorPrice gather16 = {24, 3};
  double gather_factor = 1;  // Multiplies those two.
  VectorPrice gather_mask = {14};
  VectorPrice sort32 = {16, 20};  // One repeat sorts 32 records.
  double merge_per_record = 1.24;
  double merge_per_call = 20;

  double per_burst = 8;
  double least_load = 21;
  double load_bytes_per_cycle = 47;
  double load_latency = 220;
  double least_store = 60;
  double store_under_block = 110;    // For each burst.
  double least_store_of_block = 60;  // For an instruction that has only that burst.
  double store_bytes_per_cycle = 66;
  double store_latency = 145;

  double gm_bytes_per_us = 1.5e6;
  double least_burst_bytes = 64;
  double misaligned_factor = 1.3;
  double launch_us = 3;
  double launch_us_per_core = 1.0 / 16;
  double sync_all_us = 0.92;  // After the slowest core has arrived.

  // How long one DMA instruction occupies its pipe.
  constexpr double Load(double bursts, double bytes) const {
    return std::max(least_load, per_burst * bursts + bytes / load_bytes_per_cycle);
  }

  constexpr double Store(double bursts, double bytes) const {
    const double least = bytes < bursts * kBlockBytes ? bursts * store_under_block
                         : bytes == kBlockBytes       ? least_store_of_block
                                                      : least_store;
    return std::max(least, per_burst * bursts + bytes / store_bytes_per_cycle);
  }

  // How many bytes of the chip's bandwidth one burst uses up.
  constexpr double BurstBytes(double bytes, bool starts_on_block) const {
    return std::max(bytes, least_burst_bytes) * (starts_on_block ? 1 : misaligned_factor);
  }

  constexpr double StartUs(double cores) const { return launch_us + launch_us_per_core * cores; }

  // From the start of a launch or a SyncAll, to the next SyncAll or the end.
  constexpr double PhaseUs(double slowest_core_us, double gm_bytes) const {
    return std::max(slowest_core_us, gm_bytes / gm_bytes_per_us);
  }

  constexpr double LaunchUs(double cores, double slowest_core_us, double gm_bytes) const {
    return StartUs(cores) + PhaseUs(slowest_core_us, gm_bytes);
  }
};

// Guesses at the prices that have no good published measurement.
constexpr Prices PessimisticPrices() {
  Prices prices;
  prices.scalar_factor = 1.3;
  prices.vector_issue = 23;
  prices.function_call *= 2;
  prices.after_barrier = 75;
  prices.gather_factor = 2;
  prices.store_under_block = prices.least_store_of_block = 360;
  prices.launch_us = 4;
  prices.launch_us_per_core = 1.0 / 8;
  prices.sync_all_us *= 2;
  return prices;
}

struct PriceList {
  std::string_view name;
  Prices prices;
};

inline constexpr std::array kPriceLists = {PriceList{"expected", {}},
                                           PriceList{"pessimistic", PessimisticPrices()}};

}  // namespace chip
