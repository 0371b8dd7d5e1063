#pragma once

#include <cstdint>

#include "../rows.h"
#include "../task.h"

namespace ascend_scatter {

// How many of the later chunks' totals a core reads at a time.
constexpr uint32_t kTotalsPerList = 64;

}  // namespace ascend_scatter

// The workspace has two arrays with one word per chunk: the row of its total, or -1, and the value
// that names that total. The totals follow them.
struct SegmentChunks {
  uint32_t groups;
  uint32_t per_group;
  uint32_t length;
  RowBatchLayout batch;
};

struct SegmentBuffers {
  HitListBuffers hits;
  UbBuffer rows;  // A block for the index before a chunk, and then the chunk with one more index.
  UbBuffer int64_rows;  // The same, before int64 indices are converted.
  UbBuffer values;      // Of one list of totals.
  SourceBuffers sources;
  RowWriterBuffers writer;
};

struct SegmentTotalsTiling {
  ScatterTask task;
  SegmentChunks chunks;
  SegmentBuffers buffers;
};

struct SegmentRowsTiling {
  ScatterTask task;
  SegmentChunks chunks;
  SegmentBuffers buffers;
};
