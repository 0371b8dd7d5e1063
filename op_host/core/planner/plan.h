// A plan is the launches that serve a call. A decision is what the planner chose to get them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "op_host/core/planner/problem.h"
#include "op_host/core/primitives/buffers.h"
#include "op_kernel/contract/launch.h"

namespace ascend_scatter {

// An eighth of the smallest chip's memory.
inline constexpr int64_t kMostWorkspaceBytes = int64_t{1} << 32U;

// The sum of the prices of what a plan would do. It only ranks plans: a modelled time comes from
// running the kernel in the simulator.
struct Estimate {
  double even_us = 0;             // If the indices are spread evenly.
  double one_index_extra_us = 0;  // What it takes in addition if they are all equal.
  double one_index_weight = 0;    // The planner fills this in.

  double rank_us() const { return even_us + one_index_weight * one_index_extra_us; }
};

inline Estimate EstimateOf(double even_us, double one_index_us) {
  return {even_us, std::max(one_index_us - even_us, 0.0)};
}

// Each strategy says what these mean. They count pieces where they can, and do not give their
// sizes. So a choice also suits a problem that is a little smaller.
using Choice = std::array<int64_t, 6>;

struct Decision {
  size_t strategy;  // Its row in the registry.
  Choice choice;
  bool flattens_first = false;
  std::vector<Choice> copies = {};  // If operands are transposed: one for each.

  std::string_view name() const { return copies.empty() ? kStrategyNames[strategy] : kTransposed; }
};

struct Plan {
  std::vector<ScatterLaunch> launches;
  int64_t workspace_bytes;
  Estimate estimate;
  Decision decision = {};  // The planner fills this in.
};

inline bool HasAllKernels(const Platform& platform, const Plan& plan) {
  return std::none_of(plan.launches.begin(), plan.launches.end(), [&](const ScatterLaunch& launch) {
    return (platform.absent_kernels & InfoOf(launch.kernel).bit()) != 0;
  });
}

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
#define ASCEND_SCATTER_ROW(id, name, Tiling, ...)                                            \
  inline ScatterLaunch LaunchOf(const Tiling& tiling, DType dtype, const Platform& platform, \
                                int64_t jobs) {                                              \
    ScatterLaunch launch = {Kernel::id,                                                      \
                            dtype,                                                           \
                            platform.CoresFor(jobs),                                         \
                            ToUint32(std::min<int64_t>(jobs, platform.vector_cores)),        \
                            ToUint32(TotalBytes(tiling.buffers)),                            \
                            {}};                                                             \
    launch.tiling.name = tiling;                                                             \
    return launch;                                                                           \
  }                                                                                          \
  std::string DescribeWork(const Tiling& tiling);
ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_ROW)
#undef ASCEND_SCATTER_ROW

template <typename Tiling>
ScatterLaunch LaunchOf(const Tiling& tiling, const Problem& problem, int64_t jobs) {
  return LaunchOf(tiling, problem.dtype, problem.platform(), jobs);
}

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

}  // namespace ascend_scatter
