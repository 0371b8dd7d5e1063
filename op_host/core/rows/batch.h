// Which lanes form a row, and the layout and the buffers of a batch of rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "op_host/core/planner/problem.h"
#include "op_kernel/contract/rows.h"

namespace ascend_scatter {

// Whether the lanes along the inner axis form rows: they share their indices, and their data is
// contiguous.
bool HasRows(const Problem& problem);

// The longest batch of the shortest strips. It says which lanes form a row. Every batch of a plan
// is made from this one, so that all its launches agree on that.
RowBatchLayout NarrowestBatch(const Problem& problem);

inline RowBatchLayout WithPitch(RowBatchLayout batch, int64_t pitch) {
  batch.pitch = CheckedCast<uint16_t>(pitch) & kMaxPitch;
  return batch;
}

// With at most so many rows of updates, and rows of results to suit them.
RowBatchLayout WithRows(const Problem& problem, RowBatchLayout batch, int64_t rows);

inline const ScatterDim& AxisOfPieces(const Problem& problem, RowPieces pieces) {
  return problem.task.dims[pieces.length > 1 ? 1 : 0];
}

// If the lanes do not form rows, each element is a row of its own.
inline int64_t RowLanes(const Problem& problem, const RowBatchLayout& batch) {
  const RowPieces pieces = batch.pieces;
  if (pieces.length != 0) return AxisOfPieces(problem, pieces).extent * pieces.length;
  return batch.spans_lanes ? problem.inner().extent : 1;
}

// In UB, with the padding between its pieces.
inline int64_t RowLength(const Problem& problem, const RowBatchLayout& batch) {
  const RowPieces pieces = batch.pieces;
  return pieces.length == 0 ? RowLanes(problem, batch)
                            : AxisOfPieces(problem, pieces).extent * pieces.pitch;
}

// A row of a batch starts on a block, also as an array of words. A strip holds whole pieces.
inline int64_t LeastPitch(const Problem& problem, RowPieces pieces) {
  return std::lcm(std::max<int64_t>(kBlockBytes / problem.element_bytes(), pieces.pitch),
                  int64_t{kBlockWords});
}

inline bool MayStoreEarly(const Problem& problem) {
  return !problem.is_narrow_float() && !problem.counts_updates();
}

// Of one element of a total.
inline int64_t TotalElementBytes(const Problem& problem) {
  return std::max<int64_t>(problem.element_bytes(), kWordBytes);
}

inline int64_t HeadsPerStrip(const RowBatchLayout& batch) {
  return batch.pieces.length > 1 ? batch.pitch / batch.pieces.pitch : 1;
}

// The words that the weights of one row take in UB.
inline int64_t WeightsPitch(const Problem& problem, const RowBatchLayout& batch) {
  return problem.has_heads() ? RoundUp(HeadsPerStrip(batch), kBlockWords) : 1;
}

// A writer's results are rows of the target, or totals for a later launch.
enum class Results : uint8_t { kRows, kTotals };

RowWriterBuffers RowWriterBuffersFor(const Problem& problem, const RowBatchLayout& batch,
                                     Results results = Results::kRows);

}  // namespace ascend_scatter
