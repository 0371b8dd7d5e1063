// Runs a checked call on host memory: plans it for a chip, and launches it in the simulator.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "op_host/core/call.h"
#include "op_host/core/check.h"
#include "op_host/core/platform.h"

namespace ascend_scatter {

struct Simulator {
  Platform platform;
  bool checks;
  std::optional<Strategy> strategy;
};

struct LaunchRecord {
  std::string strategy;
  uint32_t cores;
  uint64_t gm_bytes;
};

// Each returns nothing if the call needed no launch.
std::optional<LaunchRecord> ScatterOnCpu(const Simulator& simulator, const Call& call,
                                         const CheckedCall& checked);
std::optional<LaunchRecord> FlattenOnCpu(const Simulator& simulator, const Call& call,
                                         const CheckedCall& checked, const TensorInfo& rows);

}  // namespace ascend_scatter
