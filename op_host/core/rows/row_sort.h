// The launch that sorts each chunk of row indices, and combines the updates of its long runs.
#pragma once

#include <cstdint>
#include <optional>

#include "op_host/core/buckets/sorted_chunks.h"

namespace ascend_scatter {

inline constexpr int64_t kLongestRowChunk = int64_t{1} << kTotalCountBits;

struct RowSortLimits {
  int64_t updates_per_kept_record;  // Of a frequent row.
  int64_t longest_chunk = kLongestRowChunk;
  int64_t value_words = 1;  // A later launch needs this much room for each record's value.
};

struct RowSort {
  RowSortTiling tiling;
  int64_t workspace_bytes;
  double even_us;
  double one_row_us;
};

std::optional<RowSort> PlanRowSort(const Problem& problem, const Buckets& buckets,
                                   const RowBatchLayout& batch, const RowSortLimits& limits);

// A position or a source, and its weight if it has one.
inline int64_t RecordValueWords(const Problem& problem) { return problem.weighs() ? 2 : 1; }

// What it sorts: positions, which it only moves.
inline Problem Positions(Problem problem) {
  problem.dtype = DType::kInt32;
  problem.task.reduction = Reduction::kNone;
  return problem;
}

// Of a chunk of `updates` that are spread evenly over `targets` rows.
inline double RecordsLeft(const SortedChunks& chunks, double updates, double targets) {
  if (chunks.longest_run == 0) return updates;
  return chunks.longest_run == 1 ? DistinctTargets(updates, targets)
                                 : std::min(updates, targets * chunks.longest_run);
}

}  // namespace ascend_scatter
