#pragma once

#include <cstdint>

#include "../rows.h"
#include "../task.h"

struct RowsBuffers {
  HitListBuffers hits;
  UbDoubleBuffer indices;
  UbBuffer decoded_indices;
  UbBuffer slot_positions;
  RowWriterBuffers writer;
};

// A row is `row_length` neighbouring lanes. It is cut into strips of the batch's pitch.
struct RowsTiling {
  ScatterTask task;
  int64_t row_length;
  int64_t job_count;
  IndexChunk indices;
  uint32_t owners;
  int32_t first_window_rows;
  uint32_t spill_slots;  // Per core, in the workspace. 0 if one pass is expected to be enough.
  RowBatchLayout batch;
  RowsBuffers buffers;
  // A row may be stored and loaded again between two of its updates. That would round a 16-bit
  // float twice, or lose a count.
  bool may_store_early;
};
