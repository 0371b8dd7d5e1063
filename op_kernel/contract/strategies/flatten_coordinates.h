#pragma once

#include <cstdint>

#include "../ub.h"

struct FlattenBuffers {
  UbDoubleBuffer tuples;
  UbDoubleBuffer rows;
  UbBuffer int32_tuples;
  UbBuffer tuple_offsets;
  UbBuffer coordinate;
  UbBuffer clamped;
  UbBuffer bad;
};

// The kernel reads tuples from `indices`, and writes one int32 for each to `input`.
struct FlattenTiling {
  int64_t tuple_count;
  uint32_t tuples_per_chunk;
  uint32_t index_bytes;
  uint32_t depth;
  int32_t extents[8];
  bool wraps;
  FlattenBuffers buffers;
};
