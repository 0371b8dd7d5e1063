// All that the NPU binding knows of the device code.
#pragma once

#include "../contract/launch.h"

// C linkage keeps the device compiler's C++ ABI out of the binding.
extern "C" {

// Queues a kernel on an ACL stream.
void AscendScatterLaunch(void* stream, const ScatterLaunch* launch, ScatterAddresses at);

// ASCEND_SCATTER_ABSENT_KERNELS, as the device code was built.
uint32_t AscendScatterAbsentKernels();

// The same as the first, for one kernel. Each is in a translation unit of its own.
#define ASCEND_SCATTER_ROW(id, name, ...) \
  void AscendScatterLaunch_##name(void* stream, const ScatterLaunch* launch, ScatterAddresses at);
ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_ROW)
#undef ASCEND_SCATTER_ROW
}
