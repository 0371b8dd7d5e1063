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

inline ChunkWriterBuffers ChunkWriterBuffersFor(int64_t segments) {
  return {BufferOfWords(2 * RoundUp(segments + 1, kBlockWords))};
}

// Nothing if they need too much workspace.
inline std::optional<SortedChunks> SortedChunksOf(int64_t segments, int64_t groups,
                                                  int64_t per_group, int64_t records,
                                                  int64_t value_words, int64_t longest_run) {
  const int64_t slots = RoundUp(records, kBlockWords);
  const int64_t bytes =
      RoundUp((slots * (1 + value_words) + segments + 1) * kWordBytes, kBlockBytes);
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
inline Transfer ChunkTransfer(const SortedChunks& chunks, int64_t segments, double records) {
  return {3, 3, (kWordBytes + chunks.value_bytes) * records + Real(segments + 1) * kWordBytes};
}

// The next chunk waits for the stores.
inline double WriteChunkCycles(const SortedChunks& chunks, int64_t segments, double records) {
  return std::max(SearchCycles(Real(segments + 1), records),
                  ChunkTransfer(chunks, segments, records).StoreCycles() + price::kStoreLatency);
}

// For one segment of each of `chunks`.
inline Transfer BoundsTransfer(double chunks) {
  return {1, chunks, chunks * 2 * kWordBytes, false};
}

// The same, on pipe S.
inline double ReadBoundsCycles(double chunks) {
  return BoundsTransfer(chunks).LoadCycles() +
         std::ceil(chunks / kChunksPerLoadOfBounds) * price::kLoadLatency +
         chunks * price::kScalarLoad;
}

}  // namespace ascend_scatter
