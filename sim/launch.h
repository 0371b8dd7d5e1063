#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "sim/memory/global_memory.h"
#include "sim/timing/timing.h"

namespace sim {

struct LaunchConfig {
  uint32_t cores;
  // If given, every core must allocate exactly this many bytes of UB.
  std::optional<uint32_t> planned_ub_bytes;
  uint32_t clock_mhz;
  // Tracks poison, ordering and races. Bounds, limits, flag pairing and queue state are always
  // checked.
  bool checks;
  std::vector<Region> regions;
  bool traces = false;
  // A core that makes more AscendC calls than this is taken to be in an endless loop.
  uint64_t max_calls = UINT32_MAX;
  chip::Prices prices = {};
  // The time must include the kernel's own scalar work. It is NaN if the kernel was built so that
  // none can be counted.
  bool needs_scalar_work = false;
  // For a kernel of the type KERNEL_TYPE_MIX_AIV_1_0, which alone may call SyncAll: how many cores
  // can run at once. It is 0 for any other kernel.
  uint32_t cores_for_sync_all = 0;
};

struct LaunchStats {
  // Bytes as the cost model counts them: short and misaligned bursts count as more than their size.
  double gm_bytes;
  double modelled_us;
  uint32_t slowest_core;  // With barriers, in the phase in which a core took longest.
  CoreTime slowest;
};

// Does what `kernel<<<cores, nullptr, stream>>>(...)` does, on the calling thread. Throws Fault, or
// Trapped. Launches share no state, so any number of threads may call this at once. The modelled
// time assumes that each block has a core of its own.
LaunchStats Launch(const LaunchConfig& config, const std::function<void()>& kernel);

// Ends the current core's phase, and returns when every core has done so.
void AwaitAllCores(Site site);

}  // namespace sim
