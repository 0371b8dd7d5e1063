// The buffers and the transfers of loading a bucket's records.
#pragma once

#include <algorithm>
#include <cstdint>

#include "op_host/core/buckets/bucket_keys.h"
#include "op_host/core/buckets/sorted_chunks.h"

namespace ascend_scatter {

inline BucketLoaderBuffers BucketLoaderBuffersFor(int64_t slots, UbBuffer values) {
  return {Doubled(BufferOfWords(slots)), Doubled(values),
          BufferOfBytes(kChunksPerLoadOfBounds * kBlockBytes)};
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

}  // namespace ascend_scatter
