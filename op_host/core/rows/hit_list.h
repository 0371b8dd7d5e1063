// The buffers and the cycles of collecting hits and grouping them by row.
#pragma once

#include <algorithm>
#include <cstdint>

#include "op_host/core/primitives/indices.h"
#include "op_host/core/primitives/ramp.h"
#include "op_host/core/primitives/sort.h"
#include "op_kernel/contract/rows.h"

namespace ascend_scatter {

inline constexpr int64_t kMostListHits = 4096;

// `capacity` is a whole number of repeats, and at least one chunk's slots.
inline HitListBuffers HitListBuffersFor(int64_t capacity) {
  return {SortBuffersFor(capacity + kSortGroup), BufferOfWords(capacity), BufferOfWords(capacity),
          BufferOfBits(capacity)};
}

inline double AppendCycles(double candidates, double found) {
  const double taking = 3 * InstructionCycles(price::kOneInput, found) + 3 * OneInputCycles(found) +
                        InstructionCycles(price::kGather32, found) + GatherCycles(found);
  return MarkInRangeCycles(candidates) + CompactCycles(candidates) + std::min(found, 1.0) * taking;
}

inline double GroupInOrderCycles(double hits) {
  return OneInputCycles(hits) + GatherCycles(hits) + MarkCycles(hits) + 2 * CompactCycles(hits);
}

inline double GroupCycles(const Problem& problem, double hits, double targets) {
  const double marking = OneInputCycles(hits) + InstructionCycles(price::kGather32, hits) +
                         GatherCycles(hits) + MarkCycles(hits);
  const double runs = DistinctTargets(hits, targets);
  const double keeping = problem.reduction().combines()
                             ? GatherCycles(hits) + CompactCycles(hits)
                             : InstructionCycles(price::kGather32, runs) + GatherCycles(runs);
  return SortCycles(hits) + marking + CompactCycles(hits) + keeping;
}

}  // namespace ascend_scatter
