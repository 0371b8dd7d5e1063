#pragma once

#include <cstdint>

#include "../task.h"
#include "../tiles.h"

// What the first launch leaves in the workspace. Each sorted chunk has `chunk_bytes`, which hold
// its indices in descending order, then their values, and then its bounds: for the start of each
// bucket and the end of the last, how many of the indices are at least that.
struct SortedChunks {
  int64_t lane_count;
  uint32_t chunks_per_lane;
  uint32_t chunk_length;
  uint32_t chunk_bytes;
  uint32_t value_bytes;  // One word, or two for int64.
  uint32_t bucket_count;
  uint32_t bucket_length;
};

struct BucketSortBuffers {
  SortBuffers sort;
  UbBuffer halves;
  ChunkLoaderBuffers loader;
  UbBuffer ramp;
  UbBuffer offsets;
  UbBuffer int64_offsets;
  UbBuffer mask;
  UbBuffer bucket_starts;
  UbBuffer bounds;
};

struct BucketSortTiling {
  ScatterTask task;
  SortedChunks chunks;
  IndexChunk indices;
  UbLayout updates;
  BucketSortBuffers buffers;
};

struct BucketLoaderBuffers {
  UbDoubleBuffer indices;
  UbDoubleBuffer updates;
  UbBuffer bounds;  // One block per sorted chunk.
};

struct BucketApplyBuffers {
  ScalarUpdaterBuffers updater;
  BucketLoaderBuffers loader;
  UbDoubleBuffer tiles;
};

struct BucketApplyTiling {
  ScatterTask task;
  SortedChunks chunks;
  uint32_t tile_length;  // Divides the length of a bucket.
  uint32_t spill_slots;  // Per core, in the workspace after the sorted chunks.
  BucketApplyBuffers buffers;
};
