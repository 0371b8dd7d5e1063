// The prices by which strategies are compared, in cycles of one vector core. They come from
// published timings of the Ascend 910B; see docs/architecture.md.
#pragma once

#include <algorithm>
#include <cstdint>

#include "op_host/core/platform.h"

namespace ascend_scatter {

inline constexpr double kScalarStoreCycles = 26;
inline constexpr double kScalarUpdateCycles = 51;
inline constexpr double kScalarLoadCycles = 32;
// The least that a vector instruction takes after a barrier.
inline constexpr double kVectorStepCycles = 28;
inline constexpr double kLoadLatencyCycles = 220;
inline constexpr double kStoreLatencyCycles = 145;

struct Transfer {
  double instructions;
  double bursts;
  double bytes;

  double LoadCycles() const { return std::max(21 * instructions, 8 * bursts + bytes / 47); }
  double StoreCycles() const {
    return std::max((bytes < 32 * bursts ? 110 : 60) * instructions, 8 * bursts + bytes / 66);
  }
  double GmBytes() const { return std::max(bytes, 64 * bursts); }
};

// The slowest core or the chip's bandwidth, whichever takes longer.
inline double EstimateUs(const Platform& platform, double core_cycles, double gm_bytes) {
  constexpr double kLaunchUs = 3;
  constexpr double kGmBytesPerUs = 1.5e6;
  return kLaunchUs + std::max(core_cycles / platform.clock_mhz, gm_bytes / kGmBytesPerUs);
}

}  // namespace ascend_scatter
