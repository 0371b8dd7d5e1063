// Plans the launch that turns the coordinate tuples of scatter_nd into row numbers.
#pragma once

#include <cstdint>

#include "op_host/core/call/call.h"
#include "op_host/core/planner/plan.h"
#include "op_host/core/planner/platform.h"

namespace ascend_scatter {

// Contiguous tuples, with one coordinate for each of `extents`.
struct Coordinates {
  int64_t tuple_count;
  Extents extents;
  uint32_t index_bytes;
  bool wraps;
};

Plan PlanFlatten(const Coordinates& tuples, const Platform& platform);

}  // namespace ascend_scatter
