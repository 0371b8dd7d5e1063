#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "sim/global_memory.h"

namespace sim {

struct LaunchConfig {
  uint32_t cores;
  uint32_t ub_bytes;
  // Tracks poison, ordering and races. Bounds, limits, flag pairing and queue state are always
  // checked.
  bool checks;
  std::vector<Region> regions;
};

struct LaunchStats {
  uint64_t gm_bytes;
};

// What `kernel<<<cores, nullptr, stream>>>(...)` does, on the calling thread. Throws Fault.
// Launches share no state, so any number of threads may call this at once.
LaunchStats Launch(const LaunchConfig& config, const std::function<void()>& kernel);

}  // namespace sim
