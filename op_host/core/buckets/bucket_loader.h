// The buffers and the transfers of loading a bucket's records.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "op_host/core/buckets/bucket_keys.h"
#include "op_host/core/buckets/sorted_chunks.h"
#include "op_host/core/tiles/tile.h"

namespace ascend_scatter {

inline BucketLoaderBuffers BucketLoaderBuffersFor(int64_t slots, UbBuffer values, int times = 2) {
  return {Repeated(BufferOfWords(slots), times), Repeated(values, times),
          BufferOfBytes(kChunksPerLoadOfBounds * kBlockBytes), BufferOfWords(slots / kBlockWords)};
}

// A bucket's records, and how many segments hold any.
struct BucketLoad {
  double records;
  double filled_segments;

  // Each segment is padded to a block.
  double slots() const {
    return std::max(records + filled_segments * (kBlockWords - 1) / 2,
                    filled_segments * kBlockWords);
  }
};

inline BucketLoad BusiestBucket(const SortedChunks& chunks, const Buckets& buckets,
                                int64_t target_length, double records_per_group) {
  const int64_t stripes = StripeCount(buckets, target_length);
  const double mean = records_per_group * Real(CeilDiv(stripes, buckets.count)) / Real(stripes);
  const double records = BusiestShare(mean, buckets.count);
  return {records, DistinctTargets(records, chunks.per_group)};
}

// Keys and values are loaded separately.
inline Transfer SegmentsTransfer(const SortedChunks& chunks, const BucketLoad& load) {
  return {2 * load.filled_segments, 2 * load.filled_segments,
          (kWordBytes + chunks.value_bytes) * load.slots(), false};
}

// For one chunk in UB.
struct MergeTime {
  double keys;      // On pipe V, before the next chunk may load.
  double merging;   // On pipe V.
  double issuing;   // On pipe S, for the merges.
  double fetching;  // On pipe S, for the next chunk.
  double loading;   // From the start of one chunk's loads to the start of the next one's.

  double overlapped() const { return keys + std::max(merging, issuing + fetching); }
  // The last chunk has no other to fetch.
  double alone() const { return keys + std::max(merging, issuing); }
};

// When `load` comes from `sorted_chunks` in the workspace, and is cut into `count` chunks in UB.
inline MergeTime MergeSegmentsTime(const TileShape& shape, const SortedChunks& chunks,
                                   const BucketLoad& load, double sorted_chunks, double count) {
  const double slots = load.slots() / count;
  const double lists = std::ceil(load.filled_segments / count);
  const Transfer segments = SegmentsTransfer(chunks, load);
  const double keys = shape.Source().Cycles(slots, slots, false);
  const double fetching =
      (ReadBoundsCycles(sorted_chunks) + price::kIssue * segments.instructions) / count;
  // Each pass reads the end of each of its lists.
  const double issuing = lists * (4.0 / 3 * price::kScalarLoad + price::kExpected.vector_issue / 3);
  const double loading = std::max(segments.LoadCycles() / count, fetching) + price::kLoadLatency;
  return {keys, ZipCycles(slots) + MergeCycles(slots, lists, 1, false), issuing, fetching,
          keys + issuing + loading};
}

}  // namespace ascend_scatter
