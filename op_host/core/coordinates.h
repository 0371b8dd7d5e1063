// Checks and tiling for flattening the coordinate tuples of scatter_nd. The call's `indices` is
// contiguous, and its last axis holds a coordinate for each of the first axes of `input`.
#pragma once

#include <cstdint>
#include <optional>

#include "op_host/core/call.h"
#include "op_host/core/check.h"
#include "op_host/core/index_scan.h"
#include "op_host/core/platform.h"
#include "op_kernel/contract/tiling.h"

namespace ascend_scatter {

struct FlattenPlan {
  FlattenTiling tiling;
  uint32_t cores;
};

IndexLimits CoordinateLimits(const Call& call, const CheckedCall& checked);

// Nothing if there are no tuples.
std::optional<FlattenPlan> PlanFlatten(const Call& call, const CheckedCall& checked,
                                       const Platform& platform);

}  // namespace ascend_scatter
