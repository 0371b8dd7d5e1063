#include "python/csrc/simulated_kernels.h"

#include "op_kernel/entry_points.h"

namespace ascend_scatter {

sim::LaunchStats SimulateScatter(const sim::LaunchConfig& config, uint8_t* input, uint8_t* indices,
                                 uint8_t* updates, const ScatterTiling& tiling) {
  return sim::Launch(config, [&] { ascend_scatter_elements_v2(input, indices, updates, tiling); });
}

sim::LaunchStats SimulateFlatten(const sim::LaunchConfig& config, uint8_t* coordinates,
                                 uint8_t* rows, const FlattenTiling& tiling) {
  return sim::Launch(config,
                     [&] { ascend_scatter_flatten_coordinates(coordinates, rows, tiling); });
}

}  // namespace ascend_scatter
