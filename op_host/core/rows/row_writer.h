// The buffers and the cycles of moving rows through UB and reducing them.
#pragma once

#include <cstdint>

#include "op_host/core/planner/platform.h"
#include "op_host/core/planner/problem.h"
#include "op_kernel/contract/rows.h"

namespace ascend_scatter {

bool ReducesOnScalarUnit(const Problem& problem);
bool HasUniformUpdates(const Problem& problem);

// Whether the lanes along the inner axis form rows: they share their indices, and their data is
// contiguous.
bool HasRows(const Problem& problem);

inline bool MayStoreEarly(const Problem& problem) {
  return !problem.is_narrow_float() && !problem.counts_updates();
}

// For batches of `rows` rows, `pitch` elements apart.
RowWriterBuffers RowWriterBuffersFor(const Problem& problem, int64_t pitch, int64_t rows);
RowBatchLayout RowBatchLayoutOf(const Problem& problem, int64_t pitch, int64_t rows);

struct RowCost {
  double cycles;
  double gm_bytes;
};

// To apply `hits` that are sorted, on `targets` possible rows of `length`, from first load to last
// store.
RowCost RowWriterCost(const Problem& problem, const RowBatchLayout& batch, int64_t length,
                      double hits, double targets);

// What a plan with several `owners` of each strip takes in addition, if one of them gets all
// `hits`.
double OneOwnerUs(const Problem& problem, const Platform& platform, const RowBatchLayout& batch,
                  int64_t length, int64_t owners, int64_t hits);

}  // namespace ascend_scatter
