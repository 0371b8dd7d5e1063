#pragma once

#include <cstdint>

#include "../task.h"
#include "../ub.h"

struct FlattenBuffers {
  UbDoubleBuffer tuples;
  UbDoubleBuffer rows;
  UbBuffer int32_tuples;
  UbBuffer ramp;  // As long as a chunk.
  ScratchBuffers scratch;
};

// The kernel reads tuples from `indices`, and writes one int32 for each to `input`.
struct FlattenTiling {
  ScatterDim axes[8];
  int64_t tuple_count;
  uint32_t index_bytes;
  uint32_t depth;
  bool wraps;
  bool traps;
  FlattenBuffers buffers;
};
