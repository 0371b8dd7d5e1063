// Buffers of the parts in runs/.
#pragma once

#include <cstdint>

#include "ub.h"

namespace ascend_scatter {

// An array of the run reducer has a multiple of this many words, so that its mask has whole blocks.
constexpr uint32_t kArrayMultiple = 256;
constexpr uint32_t kRunMasks = 3;

}  // namespace ascend_scatter

struct RunReducerBuffers {
  SortBuffers sort;
  UbBuffer pairs;    // Only if a value is a pair of words: as much as both sort buffers.
  UbBuffer offsets;  // For one plane, or more.
  UbBuffer masks;    // Each has a whole number of repeats.
};
