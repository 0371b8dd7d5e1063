// The launch that merges each bucket's parcels into new chunks.
#pragma once

#include <optional>

#include "op_host/core/buckets/sorted_chunks.h"

namespace ascend_scatter {

// What the last launch finds in the workspace, and what its busiest tile reads of that.
struct TileRecords {
  BucketTiles tiles;
  BucketLoad load;
  double sorted_chunks;
};

// Adds the launch to `plan`. Before it, each tile would read the records of its whole bucket.
std::optional<TileRecords> AddRegrouping(Plan& plan, Problem problem,
                                         const TileRecords& whole_buckets);

}  // namespace ascend_scatter
