// Host code, which passes a launch on to the translation unit of its kernel.
#include "launch.h"

namespace {

using Launcher = void (*)(void*, const ScatterLaunch*, ScatterAddresses);

// Null for a kernel that is not built. The planner picks no such kernel.
#define ASCEND_SCATTER_ROW(id, name, Tiling, types, in_package, number) \
  ASCEND_SCATTER_BUILDS(number) ? AscendScatterLaunch_##name : nullptr,
constexpr Launcher kLaunchers[] = {ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_ROW)};
#undef ASCEND_SCATTER_ROW

}  // namespace

void AscendScatterLaunch(void* stream, const ScatterLaunch* launch, ScatterAddresses at) {
  kLaunchers[static_cast<uint32_t>(launch->kernel)](stream, launch, at);
}

uint32_t AscendScatterAbsentKernels() { return ASCEND_SCATTER_ABSENT_KERNELS; }
