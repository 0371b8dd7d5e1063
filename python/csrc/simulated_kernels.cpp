#include "python/csrc/simulated_kernels.h"

#include "op_kernel/entry_points.h"

namespace ascend_scatter {
namespace {

struct CoreLauncher {
  ScatterAddresses at;
  const ScatterTiling* tiling;

  template <int32_t kStrategy, int32_t kDType>
  void Launch() const {
    ascend_scatter_elements_v2<kStrategy, kDType>(at.input, at.indices, at.updates, at.workspace,
                                                  *tiling);
  }
};

}  // namespace

sim::LaunchStats SimulateScatter(const sim::LaunchConfig& config, ScatterAddresses at,
                                 const ScatterTiling& tiling) {
  return sim::Launch(config, [&] { LaunchKernelFor(tiling, CoreLauncher{at, &tiling}); });
}

sim::LaunchStats SimulateFlatten(const sim::LaunchConfig& config, uint8_t* coordinates,
                                 uint8_t* rows, const FlattenTiling& tiling) {
  return sim::Launch(config,
                     [&] { ascend_scatter_flatten_coordinates(coordinates, rows, tiling); });
}

}  // namespace ascend_scatter
