// The size of the sorted chunks, and the cycles of writing one and of reading their bounds.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "op_host/core/planner/plan.h"
#include "op_host/core/primitives/sort.h"
#include "op_host/core/primitives/transfer.h"
#include "op_kernel/contract/buckets.h"

namespace ascend_scatter {

inline constexpr int64_t kChunksPerLoadOfBounds = 64;

inline int64_t BoundSlots(const Buckets& buckets) {
  return RoundUp(buckets.count + 1, kRepeatWords);
}

inline ChunkWriterBuffers ChunkWriterBuffersFor(const Buckets& buckets) {
  return {BufferOfWords(BoundSlots(buckets)), BufferOfWords(BoundSlots(buckets))};
}

// Nothing if they need too much workspace.
inline std::optional<SortedChunks> SortedChunksOf(const Buckets& buckets, int64_t groups,
                                                  int64_t per_group, int64_t records,
                                                  int64_t value_words, int64_t longest_run) {
  const int64_t slots = RoundUp(records, kBlockWords);
  // The next launch reads values up to one block of slots past the end, and so into the bounds.
  const int64_t bound_words = std::max<int64_t>(buckets.count + 1, kBlockWords * value_words);
  const int64_t bytes =
      RoundUp((slots * (1 + value_words) + bound_words) * kWordBytes, kBlockBytes);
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
inline Transfer ChunkTransfer(const SortedChunks& chunks, const Buckets& buckets, double records) {
  return {3, 3, (kWordBytes + chunks.value_bytes) * records + Real(buckets.count + 1) * kWordBytes};
}

// The next chunk waits for the stores.
inline double WriteChunkCycles(const SortedChunks& chunks, const Buckets& buckets, double records) {
  const double bounds = buckets.count + 1;
  return 3 * OneInputCycles(bounds) + SearchCycles(bounds, records + 1) +
         ChunkTransfer(chunks, buckets, records).StoreCycles() + price::kStoreLatency;
}

// For one bucket.
inline Transfer BoundsTransfer(const SortedChunks& chunks) {
  return {1, Real(chunks.per_group), Real(chunks.per_group) * 2 * kWordBytes, false};
}

// On pipe S, for one bucket.
inline double ReadBoundsCycles(const SortedChunks& chunks) {
  return BoundsTransfer(chunks).LoadCycles() +
         Real(CeilDiv(chunks.per_group, kChunksPerLoadOfBounds)) * price::kLoadLatency +
         Real(chunks.per_group) * price::kScalarLoad;
}

}  // namespace ascend_scatter
