// Cutting rows into strips.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "op_host/core/planner/platform.h"
#include "op_host/core/primitives/buffers.h"
#include "op_host/core/rows/row_writer.h"

namespace ascend_scatter {

// If the lanes do not form rows, each element is a row of its own.
inline int64_t RowLength(const Problem& problem) {
  return HasRows(problem) ? problem.inner().extent : 1;
}

// That one lane's updates can reach.
inline int64_t MostRows(const Problem& problem) {
  return std::min(problem.update_count(), problem.target_length());
}

// The longest strips whose batches fit `room` bytes, or shorter ones if too few rows would leave
// cores idle.
inline std::optional<RowBatchLayout> CutStrips(const Problem& problem, const Platform& platform,
                                               int64_t row_length, int64_t room) {
  constexpr int64_t kLeastBatchRows = 4;
  constexpr int64_t kLeastStripBytes = 512;
  const int64_t block = kBlockBytes / problem.element_bytes();
  const int64_t most_blocks =
      room / TotalBytes(RowWriterBuffersFor(problem, block, kLeastBatchRows));
  if (most_blocks <= 0) return std::nullopt;
  const int64_t blocks = CeilDiv(row_length, block);
  const int64_t strips_for_cores =
      std::min(platform.vector_cores / (problem.lane_count() / row_length) / MostRows(problem),
               ReducesOnScalarUnit(problem) ? blocks : blocks * kBlockBytes / kLeastStripBytes);
  const int64_t pitch =
      CeilDiv(blocks, std::max(CeilDiv(blocks, most_blocks), strips_for_cores)) * block;
  int64_t rows = kMaxBatchRows;
  while (TotalBytes(RowWriterBuffersFor(problem, pitch, rows)) > room) --rows;
  return RowBatchLayoutOf(problem, pitch, rows);
}

}  // namespace ascend_scatter
