// The kernels of op_kernel/, compiled against the simulator.
#pragma once

#include "op_kernel/contract/launch.h"
#include "sim/launch.h"

namespace ascend_scatter {

// The launch decides the cores and the UB of `config`.
sim::LaunchStats Simulate(sim::LaunchConfig config, const ScatterLaunch& launch,
                          const ScatterAddresses& at);

}  // namespace ascend_scatter
