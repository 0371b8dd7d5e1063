#pragma once

#include <cstdint>

#include "../buckets.h"
#include "../rows.h"
#include "../task.h"

namespace ascend_scatter {

// A record's value is the position of its update, or the complement of a total's number. If the
// reduction needs a count, these low bits of that number say how many updates the total holds,
// less 1.
constexpr uint32_t kTotalCountBits = 12;

}  // namespace ascend_scatter

// A group is one row's lanes, and a stripe is one row. The totals of long runs follow the sorted
// chunks in the workspace, with room for as many as each chunk can have.
struct SortedRows {
  SortedChunks chunks;
  uint32_t length;
  Buckets buckets;
  RowBatchLayout batch;
};

struct RowSortBuffers {
  RunReducerBuffers runs;
  UbBuffer indices;
  UbBuffer slot_positions;
  ChunkWriterBuffers chunk_writer;
  RowWriterBuffers row_writer;
};

struct RowSortTiling {
  ScatterTask task;
  SortedRows rows;
  IndexChunk indices;
  RowSortBuffers buffers;
};

struct RowMergeBuffers {
  HitListBuffers hits;
  BucketLoaderBuffers loader;
  RowWriterBuffers writer;
};

struct RowMergeTiling {
  ScatterTask task;
  SortedRows rows;
  RowWindows windows;
  RowMergeBuffers buffers;
};
