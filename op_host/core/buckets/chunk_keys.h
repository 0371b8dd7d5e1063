// The cycles of turning a chunk of indices into the input of a sort.
#pragma once

#include "op_host/core/buckets/bucket_keys.h"
#include "op_host/core/primitives/indices.h"

namespace ascend_scatter {

inline double WriteKeysCycles(const Problem& problem, const Buckets& buckets, double slots,
                              double updates) {
  const double finding_targets = (buckets.axis_pitch > 1 ? OneInputCycles(slots) : 0) +
                                 (buckets.lanes > 1 ? TwoInputCycles(slots) : 0);
  return DecodeIndicesCycles(problem, slots) + MarkInRangeCycles(slots) + finding_targets +
         2 * CompactCycles(slots) + InstructionCycles(price::kOneInput, updates) +
         KeysCycles(buckets, updates);
}

}  // namespace ascend_scatter
