// Queues a kernel on an ACL stream. The NPU binding knows the device code by these alone.
#pragma once

#include <cstdint>

#include "contract/tiling.h"

struct ScatterAddresses {
  uint8_t* input;
  uint8_t* indices;
  uint8_t* updates;
  uint8_t* workspace;
};

// C linkage keeps the device compiler's C++ ABI out of the binding.
extern "C" {

void AscendScatterLaunch(void* stream, uint32_t cores, ScatterAddresses at,
                         const ScatterTiling* tiling);

void AscendScatterLaunchFlatten(void* stream, uint32_t cores, uint8_t* coordinates, uint8_t* rows,
                                const FlattenTiling* tiling);
}
