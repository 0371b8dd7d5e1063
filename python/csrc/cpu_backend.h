// Runs a checked call on host memory: plans it for a chip, and launches it in the simulator.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "op_host/core/call.h"
#include "op_host/core/check.h"
#include "op_host/core/platform.h"
#include "sim/launch.h"

namespace ascend_scatter {

struct Simulator {
  Platform platform;
  bool checks;
  std::optional<Strategy> strategy;
  chip::price::Uncertain prices;
  bool traces = false;
};

struct LaunchRecord {
  std::string strategy;
  uint32_t cores;
  sim::LaunchStats stats;
};

std::vector<LaunchRecord> ScatterOnCpu(const Simulator& simulator, const Call& call,
                                       const CheckedCall& checked);
std::vector<LaunchRecord> FlattenOnCpu(const Simulator& simulator, const Call& call,
                                       const CheckedCall& checked, const TensorInfo& rows);

}  // namespace ascend_scatter
