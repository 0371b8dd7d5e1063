#pragma once

#include <cstdint>

#include "../buckets.h"
#include "../rows.h"
#include "../task.h"

struct RowMergeBuffers {
  HitListBuffers hits;
  BucketLoaderBuffers loader;
  RowWriterBuffers writer;
};

struct RowMergeTiling {
  ScatterTask task;
  BucketTiles tiles;
  uint32_t totals_offset;
  RowBatchLayout batch;
  RowMergeBuffers buffers;
};
