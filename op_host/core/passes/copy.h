// The launch that copies an operand to other strides.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "op_host/core/planner/strategy.h"

namespace ascend_scatter {

struct OperandAxis {
  int64_t extent;
  int64_t stride;
};

// The copy has no gaps. It lies in the workspace.
struct OperandCopy {
  ScatterPlace ScatterPlaces::* place;
  DType dtype;
  std::vector<OperandAxis> axes;  // In the order of the copy, innermost first.
};

Ladders CopyCandidates(const OperandCopy& copy, const Platform& platform);

// One launch that makes the copy, and one more that copies it back if the call writes the operand.
// The plan's workspace is the copy.
std::optional<Plan> BuildCopy(const OperandCopy& copy, const Platform& platform,
                              const Choice& choice);

}  // namespace ascend_scatter
