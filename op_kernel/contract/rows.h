// Tiling data and buffers of the parts in rows/.
#pragma once

#include <cstdint>

#include "ub.h"

namespace ascend_scatter {

// The rows of a window become sort keys, so the first window has no more than this.
constexpr int32_t kMaxWindowRows = 1 << 30;
// The kernel notes a few facts about each row of a batch on the stack, which lives in GM.
constexpr uint32_t kMaxBatchRows = 16;

}  // namespace ascend_scatter

// The rows that are in UB together.
struct RowBatchLayout {
  uint16_t pitch;  // In elements.
  uint8_t rows;
  bool uniform_updates;  // Every element of every update has the same value.
};

// A core takes its rows one window at a time.
struct RowWindows {
  int32_t first_width;
  // A row may be stored and loaded again between two of its updates. That would round a 16-bit
  // float twice, or lose a count.
  bool may_store_early;
};

struct HitListBuffers {
  SortBuffers sort;
  UbBuffer slot_offsets;
  UbBuffer owned_rows;
  ScratchBuffers scratch;
};

struct RowReducerBuffers {
  UbBuffer wide_batch;
  UbBuffer half_batch;
  UbBuffer carry;
};

struct RowWriterBuffers {
  UbDoubleBuffer batches;
  UbBuffer uniform_row;
  RowReducerBuffers reducer;
};
