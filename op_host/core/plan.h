#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "op_kernel/contract/tiling.h"

namespace ascend_scatter {

struct Plan {
  ScatterTiling tiling;
  uint32_t cores;
  uint32_t ub_bytes;
  double estimated_us;
};

// A strategy's answer: its cheapest plan, or why it has none.
struct Offer {
  std::optional<Plan> plan;
  std::string_view refusal = "its buffers do not fit UB";

  void Consider(const std::optional<Plan>& candidate) {
    if (candidate && (!plan || candidate->estimated_us < plan->estimated_us)) plan = candidate;
  }
};

}  // namespace ascend_scatter
