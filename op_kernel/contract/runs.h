// Buffers of the parts in runs/.
#pragma once

#include "ub.h"

struct RunReducerBuffers {
  SortBuffers sort;
  UbBuffer pairs;  // Only if a value is a pair of words: as much as one sort buffer, and a mask.
  UbBuffer ramp;
  ScratchBuffers scratch;
};
