#pragma once

#include <cstdint>

#include "../buckets.h"
#include "../rows.h"
#include "../task.h"

// A group is one row's lanes. The totals of long runs follow the sorted chunks
// in the workspace, with room for as many as each chunk can have.
struct SortedRows {
  SortedChunks chunks;
  Buckets buckets;
  uint16_t totals_per_chunk;
  RowBatchLayout batch;
};

struct RowSortBuffers {
  ChunkRecordsBuffers records;
  UbBuffer ramp_and_scratch;  // Two arrays of equal length.
  UbBuffer indices;
  ChunkWriterBuffers chunk_writer;
  SourceBuffers sources;
  RowWriterBuffers row_writer;
};

struct RowSortTiling {
  ScatterTask task;
  SortedRows rows;
  IndexChunk indices;
  RowSortBuffers buffers;
};
