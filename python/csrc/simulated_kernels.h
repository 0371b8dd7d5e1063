// The kernels of op_kernel/, compiled against the simulator.
#pragma once

#include <cstdint>

#include "op_kernel/contract/tiling.h"
#include "op_kernel/launch.h"
#include "sim/launch.h"

namespace ascend_scatter {

sim::LaunchStats SimulateScatter(const sim::LaunchConfig& config, ScatterAddresses at,
                                 const ScatterTiling& tiling);

sim::LaunchStats SimulateFlatten(const sim::LaunchConfig& config, uint8_t* coordinates,
                                 uint8_t* rows, const FlattenTiling& tiling);

}  // namespace ascend_scatter
