// The buffers and the cycles of collecting the hits of one owner.
#pragma once

#include <algorithm>
#include <cstdint>

#include "op_host/core/primitives/indices.h"
#include "op_host/core/primitives/ramp.h"
#include "op_host/core/primitives/sort.h"
#include "op_kernel/contract/rows.h"

namespace ascend_scatter {

inline HitListBuffers HitListBuffersFor(int64_t owners, int64_t chunk_slots, int64_t capacity) {
  const UbBuffer chunk = BufferOfWords(chunk_slots);
  HitListBuffers buffers{};
  buffers.sort = SortBuffersFor(capacity);
  if (owners > 1) buffers.slot_offsets = buffers.owned_rows = chunk;
  buffers.scratch = {chunk, chunk, BufferOfBits(capacity)};
  return buffers;
}

inline double HitListSetUpCycles(int64_t owners, double slots) {
  return owners > 1 ? RampCycles(slots) : 0;
}

inline double KeepOwnedCycles(int64_t owners, double slots, double owned) {
  if (owners == 1) return 0;
  return OneInputCycles(slots) + MarkInRangeCycles(slots) + CompactCycles(slots) +
         InstructionCycles(price::kGather32, owned) + GatherCycles(owned);
}

// On average half a block is padded, for both the keys and the positions.
inline double AppendCycles(double candidates) {
  const double padding = kBlockWords * price::kScalarStore;
  return MarkInRangeCycles(candidates) + InstructionCycles(price::kOneInput, candidates) +
         OneInputCycles(candidates) + 2 * CompactCycles(candidates) + padding;
}

// The hits of the busiest of `owners`, when each expects `hits` of them over `rows` rows of its
// own.
inline double BusiestOwnerHits(double hits, double rows, int64_t owners) {
  const double distinct = DistinctTargets(hits, rows);
  // The hash deals neighbouring rows out more evenly than chance would.
  const double busiest = std::min(BusiestShare(distinct, owners), rows + 1);
  return hits * std::max(busiest, 1.0) / distinct;
}

}  // namespace ascend_scatter
