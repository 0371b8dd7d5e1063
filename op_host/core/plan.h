#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "op_kernel/contract/tiling.h"

namespace ascend_scatter {

// An eighth of the smallest chip's memory.
inline constexpr int64_t kMostWorkspaceBytes = int64_t{1} << 32U;

struct KernelLaunch {
  ScatterTiling tiling;
  uint32_t cores;
  uint32_t ub_bytes;
};

struct Plan {
  std::vector<KernelLaunch> launches;
  int64_t workspace_bytes;
  double estimated_us;
};

// A strategy's answer: its cheapest plan, or why it has none.
struct Offer {
  std::optional<Plan> plan;
  std::string_view refusal = "its buffers do not fit UB";

  static Offer Decline(std::string_view reason) { return {std::nullopt, reason}; }

  // Returns whether there was a candidate.
  bool Consider(std::optional<Plan> candidate) {
    if (!candidate) return false;
    if (!plan || candidate->estimated_us < plan->estimated_us) plan = std::move(candidate);
    return true;
  }
};

}  // namespace ascend_scatter
