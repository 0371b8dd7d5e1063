#pragma once

#include <cstdint>

#include "../buckets.h"
#include "../task.h"

// In UB and in the workspace, a row has `pitch` words, which is a power of two and whole blocks.
// The words after its elements are witnesses. They are not the identity, so they show that a row
// has had an update.
struct NarrowRows {
  SortedChunks chunks;  // A record's value is its row.
  Buckets buckets;
  uint8_t width;
  uint8_t pitch;
  uint16_t slice_rows;  // So many rows change their form at a time.
};

struct NarrowPermuteBuffers {
  UbBuffer sources;  // One word per record, and then the chunk's bounds.
  UbBuffer mask;
  UbBuffer rows;      // As words: a block of witnesses, the chunk's totals, and then its updates.
  UbBuffer elements;  // The updates, if they are not words.
  UbBuffer lanes;
  UbBuffer offsets;  // For a slice, and at least one word per record.
  UbBuffer slice;
};

struct NarrowPermuteTiling {
  ScatterTask task;
  NarrowRows rows;
  uint16_t chunk_length;
  uint16_t totals_per_chunk;
  NarrowPermuteBuffers buffers;
};

struct NarrowMergeBuffers {
  BucketLoaderBuffers loader;
  UbBuffer places;  // 16 bits per record.
  UbBuffer tile;    // A row for each key of a bucket, and one for padding.
  // The others have one element for each of a slice's.
  UbBuffer offsets;
  UbBuffer witness_offsets;
  UbDoubleBuffer elements;
  ScratchBuffers scratch;
};

struct NarrowMergeTiling {
  ScatterTask task;
  NarrowRows rows;
  NarrowMergeBuffers buffers;
};
