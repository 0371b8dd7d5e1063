// Sizing and estimating the launch that sorts each chunk of updates into the workspace.
#pragma once

#include <optional>

#include "op_host/core/planner/platform.h"
#include "op_host/core/planner/problem.h"
#include "op_kernel/contract/strategies/bucketed.h"

namespace ascend_scatter {

struct ChunkSortPlan {
  BucketSortTiling tiling;
  DType dtype;
  double records_per_group;
  double estimated_us;
};

// Takes the longest chunks that fit UB, evened out so that the cores get as many each.
std::optional<ChunkSortPlan> PlanChunkSort(Problem problem, const Platform& platform,
                                           const Buckets& buckets, bool reduces);

}  // namespace ascend_scatter
