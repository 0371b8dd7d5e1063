// The ways to cut a target into stripes, buckets and tiles.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "op_host/core/planner/platform.h"
#include "op_host/core/tiles/tile.h"
#include "op_kernel/contract/buckets.h"

namespace ascend_scatter {

// A few choices of the lanes in a group and of the length of a stripe. Their counts are not set.
std::vector<Buckets> StripeChoices(const Problem& problem, const Platform& platform);

// A tile of `stripes` as an updater sees it, with chunks of `chunk_slots` records.
TileShape BucketTileShape(Problem problem, const Buckets& buckets, int64_t stripes,
                          int64_t chunk_slots, int64_t value_bytes);

}  // namespace ascend_scatter
