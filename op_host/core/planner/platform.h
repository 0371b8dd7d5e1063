// The supported chips, and what the planner needs to know about one.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "chip/memory.h"
#include "op_host/core/integers.h"
#include "op_host/core/primitives/costs.h"
#include "op_host/core/registry.h"

namespace ascend_scatter {

// Turns an estimate into the time that a real chip takes.
struct Correction {
  double added_us = 0;
  double factor = 1;
};

// All that a measurement may change about the planner. It holds nothing but doubles.
struct Tuning {
  Costs costs;
  // For each of kStrategyNames. That of "transposed" is for each of its copies.
  std::array<Correction, kStrategyNames.size()> corrections;
};

struct Platform {
  std::string_view name;
  uint32_t vector_cores;
  uint32_t clock_mhz;
  uint32_t ub_bytes = chip::kUsableUbBytes;
  Tuning tuning = {};
  uint32_t disabled_strategies = 0;  // One bit for each of kStrategyNames.
  uint32_t absent_kernels = 0;       // One bit for each kernel's number.
  bool joins_launches = false;       // A plan runs as one launch, with barriers.

  // How many jobs the busiest core gets.
  double Rounds(int64_t jobs) const { return Real(CeilDiv(jobs, vector_cores)); }

  // Each of `copies` things is cut into the same number of pieces, and each piece is a job for one
  // core. Returns the largest such number that takes no more rounds than `pieces` does.
  int64_t FillRounds(int64_t pieces, int64_t copies) const {
    return RoundUp(pieces * copies, vector_cores) / copies;
  }

  // Every core adds to the time of a launch, so it gets the fewest that need no more rounds.
  uint32_t CoresFor(int64_t jobs) const {
    return ToUint32(CeilDiv(jobs, CeilDiv(jobs, vector_cores)));
  }

  // For the same reason, work of this many cycles in all is done soonest on so many cores.
  uint32_t CoresWorthUsing(double cycles) const {
    const double cores = std::ceil(std::sqrt(cycles / clock_mhz / tuning.costs.launch_us_per_core));
    return static_cast<uint32_t>(std::clamp(cores, 1.0, Real(vector_cores)));
  }

  double LaunchUs(int64_t jobs, double core_cycles, double gm_bytes) const {
    // Before its first transfer, a kernel allocates its buffers and finds its first job.
    constexpr double kCallsToStart = 70;
    const double cycles = tuning.costs.Calls(kCallsToStart) + core_cycles;
    return tuning.costs.LaunchUs(CoresFor(jobs), cycles / clock_mhz, gm_bytes);
  }
};

// Atlas A2, then A3. "Ascend910B" with no digit is a first-generation chip.
inline constexpr std::array kChips = {
    Platform{"Ascend910B1", 48, 1850},    Platform{"Ascend910B2", 48, 1800},
    Platform{"Ascend910B2C", 48, 1800},   Platform{"Ascend910B3", 40, 1800},
    Platform{"Ascend910B4", 40, 1500},    Platform{"Ascend910B4-1", 40, 1500},
    Platform{"Ascend910_9391", 48, 1850}, Platform{"Ascend910_9392", 48, 1850},
    Platform{"Ascend910_9381", 48, 1800}, Platform{"Ascend910_9382", 48, 1800},
    Platform{"Ascend910_9372", 40, 1800}, Platform{"Ascend910_9362", 40, 1500},
    Platform{"Ascend910_9363", 40, 1500},
};

inline Platform FindChip(std::string_view name) {
  return FindByName(kChips, name, ErrorKind::kValue, "only Atlas A2 and A3 are supported: chip");
}

// A device reports its own cores, so it needs only to be of the right family. If it is not listed,
// its plans assume the clock of an Ascend910B2.
inline Platform FindChipOfDevice(std::string_view name) {
  const auto is_of_family = [name](std::string_view family) {
    return name.substr(0, family.size()) == family &&
           name.find_first_of("0123456789", family.size()) == family.size();
  };
  if (!is_of_family("Ascend910B") && !is_of_family("Ascend910_93")) {
    Refuse(ErrorKind::kValue, "only Atlas A2 and A3 are supported: chip is '", name,
           "', but must be Ascend910B or Ascend910_93 followed by a model number");
  }
  for (const Platform& chip : kChips) {
    if (chip.name == name) return chip;
  }
  return FindChip("Ascend910B2");
}

}  // namespace ascend_scatter
