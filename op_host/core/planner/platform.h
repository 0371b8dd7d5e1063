// The supported chips, and what the planner needs to know about one.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "chip/memory.h"
#include "op_host/core/integers.h"
#include "op_host/core/registry.h"

namespace ascend_scatter {

struct Platform {
  std::string_view name;
  uint32_t vector_cores;
  uint32_t clock_mhz;
  uint32_t ub_bytes = chip::kUsableUbBytes;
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

// Each of `copies` things is cut into the same number of pieces, and each piece is a job for one
// core. Returns the largest such number that takes no more rounds over the cores than `pieces`
// does.
inline int64_t FillRounds(int64_t pieces, int64_t copies, const Platform& platform) {
  return RoundUp(pieces * copies, platform.vector_cores) / copies;
}

// Every core adds to the time of a launch, so it gets the fewest that need no more rounds.
inline uint32_t CoresFor(int64_t jobs, const Platform& platform) {
  return static_cast<uint32_t>(CeilDiv(jobs, CeilDiv(jobs, platform.vector_cores)));
}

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
