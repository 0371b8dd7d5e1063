#pragma once

#include <cstdint>

#include "../rows.h"
#include "../task.h"

struct DirectBuffers {
  HitListBuffers hits;
  UbBuffer indices;
  UbBuffer target_offsets;
  UbBuffer lane_offsets;
  UbBuffer update_offsets;
  RowWriterBuffers writer;
};

struct DirectTiling {
  ScatterTask task;
  int64_t job_count;
  IndexChunk indices;
  uint32_t lanes_per_job;
  RowBatchLayout batch;
  DirectBuffers buffers;
};
