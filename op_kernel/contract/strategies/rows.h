#pragma once

#include <cstdint>

#include "../rows.h"
#include "../task.h"

struct RowsBuffers {
  HitListBuffers hits;
  UbDoubleBuffer indices;
  UbBuffer decoded_indices;
  UbBuffer slot_positions;  // Only if the indices are strided, and so have padding between them.
  UbBuffer owned;
  UbBuffer int32_tuples;
  SourceBuffers sources;
  RowWriterBuffers writer;
};

struct RowsTiling {
  ScatterTask task;
  int64_t job_count;
  IndexChunk indices;
  int32_t first_window_rows;
  RowBatchLayout batch;
  uint16_t owners;
  // Of an index. Several coordinates have the extents of their axes in the last of `task.dims`.
  uint8_t coordinates;
  RowsBuffers buffers;
};
