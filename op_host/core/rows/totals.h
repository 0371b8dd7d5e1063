// The part of the workspace that holds the totals of long runs.
#pragma once

#include <cstdint>
#include <optional>

#include "op_host/core/rows/strips.h"

namespace ascend_scatter {

// Where the workspace ends if each group has `count` totals from `offset` on. Nothing if that is
// too much, or if their numbers would not fit a record.
inline std::optional<int64_t> EndOfTotals(const Problem& problem, const RowBatchLayout& batch,
                                          int64_t offset, int64_t count) {
  if (count == 0) return offset;
  const int64_t groups = RowSets(problem, batch);
  const int64_t total_bytes = RowLength(problem, batch) * TotalElementBytes(problem) *
                              (problem.task.finds_positions ? 2 : 1);
  if (groups > (kMostWorkspaceBytes - offset) / total_bytes / count ||
      (problem.reduction().needs_count && count > INT32_MAX >> kTotalCountBits))
    return std::nullopt;
  return offset + count * groups * total_bytes;
}

}  // namespace ascend_scatter
