#pragma once

#include "../buckets.h"
#include "../task.h"

struct BucketRegroupBuffers {
  ChunkRecordsBuffers records;
  BucketLoaderBuffers loader;
  ChunkWriterBuffers writer;
  UbBuffer directory_entry;
};

struct BucketRegroupTiling {
  ScatterTask task;
  SortedChunks first_chunks;
  BucketTiles tiles;
  BucketRegroupBuffers buffers;
};
