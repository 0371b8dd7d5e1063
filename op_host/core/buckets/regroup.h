// Sizing and estimating the launch that merges each bucket's segments into new chunks.
#pragma once

#include <cstdint>
#include <optional>

#include "op_host/core/buckets/chunk_sorter.h"

namespace ascend_scatter {

struct RegroupPlan {
  BucketRegroupTiling tiling;
  DType dtype;
  int64_t workspace_bytes;  // With the first launch's chunks.
  double chunks_per_bucket;
  double estimated_us;
};

std::optional<RegroupPlan> PlanRegroup(Problem problem, const Platform& platform,
                                       const ChunkSortPlan& sort, int64_t stripes_per_tile);

}  // namespace ascend_scatter
