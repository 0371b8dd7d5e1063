#pragma once

#include <cstdint>

#include "../ub.h"

// Strides are in elements.
struct TransposeAxis {
  int64_t extent;
  int64_t source_stride;
  int64_t result_stride;
  uint32_t piece;  // How much of this axis one job takes. 1, except on the first two axes.
};

struct TransposeBuffers {
  UbDoubleBuffer sources;
  UbDoubleBuffer results;
  UbBuffer offsets;
  ScratchBuffers scratch;
};

// The kernel copies `updates` to `input`. The layouts call the first axis lanes, and the second
// positions.
struct TransposeTiling {
  TransposeAxis axes[9];
  int64_t job_count;
  UbLayout source;
  UbLayout result;
  uint8_t rank;
  TransposeBuffers buffers;
};
