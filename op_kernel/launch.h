// Queues a kernel on an ACL stream. The NPU binding knows the device code by these alone.
#pragma once

#include <cstdint>

#include "contract/tiling.h"

// C linkage keeps the device compiler's C++ ABI out of the binding.
extern "C" {

void AscendScatterLaunch(void* stream, uint32_t cores, uint8_t* input, uint8_t* indices,
                         uint8_t* updates, const ScatterTiling* tiling);

void AscendScatterLaunchFlatten(void* stream, uint32_t cores, uint8_t* coordinates, uint8_t* rows,
                                const FlattenTiling* tiling);
}
