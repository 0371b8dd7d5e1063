// The entry point, compiled once for each data type as the package build does.
#pragma once

#include <cstdint>

#include "graph/types.h"

using EntryPoint = void (*)(uint8_t* var, uint8_t* indices, uint8_t* updates, uint8_t* output,
                            uint8_t* workspace, uint8_t* tiling);

// Null for a type that has no binary. tests/cann/CMakeLists.txt writes the definition.
EntryPoint BinaryFor(ge::DataType type);
