// A plan is the launches that serve a call.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "op_host/core/integers.h"
#include "op_host/core/planner/platform.h"
#include "op_host/core/planner/problem.h"
#include "op_host/core/primitives/buffers.h"
#include "op_kernel/contract/launch.h"

namespace ascend_scatter {

// An eighth of the smallest chip's memory.
inline constexpr int64_t kMostWorkspaceBytes = int64_t{1} << 32U;

// How a plan's time with the worst indices compares with the ceiling.
enum class Risk : uint8_t { kNone, kOverCeiling, kFarOverCeiling };

struct Plan {
  std::vector<ScatterLaunch> launches;
  int64_t workspace_bytes;
  double estimated_us;
  // What it takes in addition if all the indices are equal.
  double one_index_extra_us = 0;
  // The planner fills these in.
  std::string_view strategy = {};
  Risk risk = Risk::kNone;
};

// Makes room for an operand at the end of the plan's workspace. The launches that the plan already
// has keep to the part before it.
inline ScatterPlace AddToWorkspace(Plan& plan, int64_t bytes) {
  constexpr int64_t kAlignment = 512;
  for (ScatterLaunch& launch : plan.launches)
    launch.places.workspace.bytes = std::min(launch.places.workspace.bytes, plan.workspace_bytes);
  const int64_t offset = RoundUp(plan.workspace_bytes, kAlignment);
  plan.workspace_bytes = offset + bytes;
  return {ScatterMemory::kWorkspace, offset, bytes};
}

// For each kernel: a launch of it, and its work in words. The second is defined beside its
// strategy.
#define ASCEND_SCATTER_ROW(id, name, Tiling, ...)                                                \
  inline ScatterLaunch LaunchOf(const Tiling& tiling, DType dtype, uint32_t cores) {             \
    ScatterLaunch launch = {Kernel::id, dtype, cores, ToUint32(TotalBytes(tiling.buffers)), {}}; \
    launch.tiling.name = tiling;                                                                 \
    return launch;                                                                               \
  }                                                                                              \
  std::string DescribeWork(const Tiling& tiling);
ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_ROW)
#undef ASCEND_SCATTER_ROW

inline constexpr std::string_view kNoSingleStride =
    "the indexed axes of the target have no single stride";
inline constexpr std::string_view kDoesNotFitUb = "its buffers do not fit UB";

// Calls `visit` with the launch's own member of the union.
template <typename Launch, typename Visit>
void WithTiling(Launch& launch, const Visit& visit) {
  switch (launch.kernel) {
#define ASCEND_SCATTER_CASE(id, name, ...) \
  case Kernel::id:                         \
    return visit(launch.tiling.name);
    ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_CASE)
#undef ASCEND_SCATTER_CASE
  }
}

struct Offer;
using Planner = std::function<Offer(const Problem&, const Platform&)>;

// A strategy's answer: its cheapest plan, or why it has none.
struct Offer {
  std::optional<Plan> plan;
  std::string_view refusal = kDoesNotFitUb;
  // Plans a problem of the same size class with the same choices, and so with no search. Without
  // it, the strategy searches again.
  Planner refit = nullptr;

  static Offer Decline(std::string_view reason) { return {std::nullopt, reason}; }
};

// A user cannot choose the indices. So a plan that meets the ceiling with any of them is better
// than a cheaper one that does not.
inline bool IsBetter(const Plan& a, const Plan& b) {
  return std::pair(a.risk, a.estimated_us) < std::pair(b.risk, b.estimated_us);
}

// Keeps whichever has the lower estimate. Returns whether there was a candidate.
template <typename Candidate>
bool KeepCheaper(std::optional<Candidate>& best, std::optional<Candidate> candidate) {
  if (!candidate) return false;
  if (!best || candidate->estimated_us < best->estimated_us) best = std::move(candidate);
  return true;
}

}  // namespace ascend_scatter
