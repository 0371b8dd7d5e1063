// Sizing and estimating the launch that merges each bucket's segments into new chunks.
#pragma once

#include <cstdint>
#include <optional>

#include "op_host/core/buckets/bucket_loader.h"
#include "op_host/core/planner/plan.h"

namespace ascend_scatter {

// What the last launch finds in the workspace, and what its busiest tile reads of that.
struct TileRecords {
  BucketTiles tiles;
  BucketLoad load;
  double sorted_chunks;
};

// Adds the launch to `plan`. Before it, each tile would read the records of its whole bucket.
std::optional<TileRecords> AddRegrouping(Plan& plan, Problem problem, const Platform& platform,
                                         const TileRecords& whole_buckets);

}  // namespace ascend_scatter
