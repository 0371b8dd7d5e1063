#pragma once

#include "../buckets.h"
#include "../task.h"
#include "../tiles.h"

struct BucketSortTiling {
  ScatterTask task;
  SortedChunks chunks;
  Buckets buckets;
  IndexChunk indices;
  UbLayout updates;
  ChunkSorterBuffers buffers;
};

struct BucketMergeBuffers {
  SortingUpdaterBuffers updater;
  BucketLoaderBuffers loader;
  UbDoubleBuffer tiles;
};

struct BucketMergeTiling {
  ScatterTask task;
  BucketTiles tiles;
  BucketMergeBuffers buffers;
};
