// The cycles of moving rows through UB and reducing them.
#pragma once

#include <cstdint>

#include "op_host/core/planner/problem.h"
#include "op_host/core/rows/batch.h"

namespace ascend_scatter {

struct RowCost {
  double cycles;
  double gm_bytes;
};

// In what order a list's updates lie in GM.
enum class UpdateOrder : uint8_t { kScattered, kConsecutive };

// To apply `hits` that are sorted, on `targets` possible rows of one strip, from the first load to
// the last store.
RowCost RowWriterCost(const Problem& problem, const RowBatchLayout& batch, double hits,
                      double targets, UpdateOrder order = UpdateOrder::kScattered);

// Short batches start storing sooner, and long ones have less overhead. This takes a length for
// lists of `hits` that is no longer than that of `batch`.
RowBatchLayout ShortenBatch(const Problem& problem, RowBatchLayout batch, double hits);

}  // namespace ascend_scatter
