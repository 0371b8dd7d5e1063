// Queues a kernel on an ACL stream. The NPU binding knows the device code by this function alone.
#pragma once

#include "../contract/launch.h"

// C linkage keeps the device compiler's C++ ABI out of the binding.
extern "C" void AscendScatterLaunch(void* stream, const ScatterLaunch* launch, ScatterAddresses at);
