// Plans the launch that copies an operand to other strides.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "op_host/core/planner/plan.h"
#include "op_host/core/planner/platform.h"

namespace ascend_scatter {

struct OperandAxis {
  int64_t extent;
  int64_t stride;
};

enum class Direction : uint8_t { kToCopy, kFromCopy };

struct CopyLaunch {
  ScatterLaunch launch;
  double estimated_us;
};

// The copy has no gaps, and its axes are in the order of `axes`, innermost first. Nothing if no
// piece fits UB. With a `similar` launch there is no search: the pieces are at most as large as
// its.
std::optional<CopyLaunch> PlanCopy(const std::vector<OperandAxis>& axes, DType dtype,
                                   Direction direction, const Platform& platform,
                                   const std::optional<CopyLaunch>& similar);

}  // namespace ascend_scatter
