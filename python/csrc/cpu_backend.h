// Runs a call on host memory: plans it for a chip, and launches it in the simulator.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "op_host/core/call/call.h"
#include "op_host/core/planner/planner.h"
#include "op_host/core/planner/platform.h"
#include "sim/launch.h"

namespace ascend_scatter {

struct Simulator {
  Platform platform;
  bool checks;
  std::string_view forced_strategy;  // Empty if the planner chooses.
  chip::Prices prices;  // That the simulator charges. The planner has its own, in `platform`.
  bool traces = false;
};

struct LaunchRecord {
  std::string_view strategy;
  uint32_t cores;
  sim::LaunchStats stats;
};

std::vector<LaunchRecord> ScatterOnCpu(const Simulator& simulator, const Call& call);
std::vector<LaunchRecord> FlattenOnCpu(const Simulator& simulator, const Call& call,
                                       const TensorInfo& rows);

}  // namespace ascend_scatter
