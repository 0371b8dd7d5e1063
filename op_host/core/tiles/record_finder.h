// The buffer and the cycles of letting every target of a tile find its record.
#pragma once

#include <cmath>
#include <cstdint>

#include "op_host/core/primitives/prefix_sums.h"
#include "op_host/core/primitives/sort.h"
#include "op_kernel/contract/runs.h"
#include "op_kernel/contract/tiles.h"

namespace ascend_scatter {

inline int64_t BitmapEdges(int64_t slots) {
  return RoundUp(CeilDiv(slots, kBitmapSlots) + 1, kBlockWords);
}

inline UbBuffer RecordFinderBufferFor(int64_t slots) {
  return BufferOfWords(2 * BitmapEdges(slots));
}

inline double MarkTargetsCycles(double slots, double records) {
  const double edges = slots / kBitmapSlots + 1;
  return 2 * OneInputCycles(edges) + SearchCycles(edges, records) + 4 * OneInputCycles(records) +
         RunningSumsCycles(records) + 2 * GatherCycles(edges) + TwoInputCycles(edges);
}

inline double FindPlacesCycles(double slots) {
  const double words = std::ceil(slots / kArrayMultiple) * kArrayMultiple;
  const double doublings = std::log2(kBitmapSlots);
  return (1 + doublings) * OneInputCycles(words / (1 + doublings)) + 2 * OneInputCycles(words) +
         AddEarlierCycles(words, words / kBitmapSlots) + TransposeCycles(words / 2, 2);
}

}  // namespace ascend_scatter
