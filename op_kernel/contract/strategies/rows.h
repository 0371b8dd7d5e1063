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
  RowWindows windows;
  uint32_t spill_slots;  // Per core, in the workspace. 0 if one pass is expected to be enough.
  RowBatchLayout batch;
  uint16_t owners;
  RowsBuffers buffers;
};
