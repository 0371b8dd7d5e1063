// The size of the sorted chunks, and the cycles of writing and reading them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "op_host/core/buckets/bucket_keys.h"
#include "op_host/core/planner/statistics.h"
#include "op_host/core/primitives/layout.h"

namespace ascend_scatter {

inline constexpr int64_t kChunksPerLoadOfBounds = 64;
// To find a chunk and start its loads.
inline constexpr double kCallsPerChunk = 60;

inline ChunkWriterBuffers ChunkWriterBuffersFor(int64_t parcels) {
  return {BufferOfWords(2 * RoundUp(parcels + 1, kBlockWords))};
}

// Nothing if they need too much workspace.
inline std::optional<SortedChunks> SortedChunksOf(int64_t parcels, int64_t groups,
                                                  int64_t per_group, int64_t records,
                                                  int64_t value_words, int64_t longest_run) {
  const int64_t slots = RoundUp(records, kBlockWords);
  const int64_t bytes =
      RoundUp((slots * (1 + value_words) + parcels + 1) * kWordBytes, kBlockBytes);
  if (groups > kMostWorkspaceBytes / bytes / per_group) return std::nullopt;
  return SortedChunks{ToUint32(groups),
                      ToUint32(per_group),
                      ToUint32(bytes),
                      CheckedCast<uint16_t>(slots),
                      CheckedCast<uint8_t>(value_words * kWordBytes),
                      CheckedCast<uint8_t>(longest_run)};
}

inline int64_t ChunkCount(const SortedChunks& chunks) {
  return int64_t{chunks.groups} * chunks.per_group;
}

// Keys, values and bounds are stored separately.
inline Transfer ChunkTransfer(const SortedChunks& chunks, int64_t parcels, double records) {
  return {3, 3, (kWordBytes + chunks.value_bytes) * records + Real(parcels + 1) * kWordBytes};
}

// The next chunk waits for the stores.
inline double WriteChunkCycles(const Costs& costs, const SortedChunks& chunks, int64_t parcels,
                               double records) {
  return std::max(costs.Search(Real(parcels + 1), records),
                  ChunkTransfer(chunks, parcels, records).StoreCycles(costs) + costs.store_latency);
}

// For one parcel of each of `chunks`.
inline Transfer BoundsTransfer(double chunks) {
  return {1, chunks, chunks * 2 * kWordBytes, false};
}

// The same, on pipe S.
inline double ReadBoundsCycles(const Costs& costs, double chunks) {
  return BoundsTransfer(chunks).LoadCycles(costs) +
         std::ceil(chunks / kChunksPerLoadOfBounds) * costs.load_latency +
         chunks * (costs.scalar_load + costs.Calls(5));
}

inline BucketLoaderBuffers BucketLoaderBuffersFor(int64_t slots, UbBuffer values, int times = 2) {
  return {Repeated(BufferOfWords(slots), times), Repeated(values, times),
          BufferOfBytes(kChunksPerLoadOfBounds * kBlockBytes), BufferOfWords(slots / kBlockWords)};
}

// A bucket's records, and how many parcels hold any.
struct BucketLoad {
  double records;
  double filled_parcels;

  // Each parcel is padded to a block.
  double slots() const {
    return std::max(records + filled_parcels * (kBlockWords - 1) / 2, filled_parcels * kBlockWords);
  }
};

inline BucketLoad BusiestBucket(const SortedChunks& chunks, const Buckets& buckets,
                                int64_t target_length, double records_per_group) {
  const int64_t stripes =
      CeilDiv(target_length * buckets.axis_pitch, int64_t{1} << buckets.stripe_bits);
  // A hash deals neighbouring stripes out almost as evenly as turns do.
  const int64_t most =
      CeilDiv(buckets.hashed ? stripes + buckets.count / 2 : stripes, buckets.count);
  const double mean = records_per_group * Real(std::min(most, stripes)) / Real(stripes);
  const double records = BusiestShare(mean, buckets.count);
  return {records, DistinctTargets(records, chunks.per_group)};
}

// On pipe S, once their bounds are read.
inline double IssueParcelsCycles(const Costs& costs, const BucketLoad& load) {
  return load.filled_parcels * (2 * costs.issue + costs.Calls(10));
}

// Keys and values are loaded separately.
inline Transfer ParcelsTransfer(const SortedChunks& chunks, const BucketLoad& load) {
  return {2 * load.filled_parcels, 2 * load.filled_parcels,
          (kWordBytes + chunks.value_bytes) * load.slots(), false};
}

}  // namespace ascend_scatter
