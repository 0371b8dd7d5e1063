#include "python/csrc/simulated_kernels.h"

namespace ascend_scatter {

// Defined in run_on_core.h, and compiled separately for each strategy.
template <typename Tiling>
void RunOnCore(const Tiling& tiling, DType dtype, const ScatterAddresses& at);

sim::LaunchStats Simulate(sim::LaunchConfig config, const ScatterLaunch& launch,
                          const ScatterAddresses& at) {
  config.cores = launch.cores;
  config.planned_ub_bytes = launch.ub_bytes;
  config.needs_scalar_work = true;
  return sim::Launch(config, [&] {
    switch (launch.kernel) {
#define ASCEND_SCATTER_CASE(id, name, ...) \
  case Kernel::id:                         \
    return RunOnCore(launch.tiling.name, launch.dtype, at);
      ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_CASE)
#undef ASCEND_SCATTER_CASE
    }
  });
}

}  // namespace ascend_scatter
