// Cores share one lane's updates, each reducing into a copy of its own; a second launch merges
// them.
#include <algorithm>
#include <cstring>
#include <limits>
#include <stdexcept>

#include "op_host/core/engines.h"
#include "op_host/core/estimate.h"
#include "op_host/core/strategies/strategies.h"

namespace ascend_scatter {
namespace {

int32_t IdentityBits(const ScatterTask& task) {
  const auto pick = [&](auto sum, auto product, auto lowest, auto highest) {
    if (task.reduction == Reduction::kAdd) return sum;
    if (task.reduction == Reduction::kMul) return product;
    if (task.reduction == Reduction::kMax) return lowest;
    if (task.reduction == Reduction::kMin) return highest;
    throw std::logic_error("the reduction has no identity");
  };
  if (!InfoOf(task.dtype).is_float) return pick(0, 1, INT32_MIN, INT32_MAX);
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  // Adding +0.0 would turn an untouched -0.0 positive.
  const float identity = pick(-0.0F, 1.0F, -kInfinity, kInfinity);
  int32_t bits = 0;
  std::memcpy(&bits, &identity, sizeof(bits));
  return bits;
}

KernelLaunch MergeLaunch(const ScatterTiling& first) {
  const ScatterTask& task = first.task;
  const int64_t bytes = ElementBytes(task);
  const int64_t length =
      RoundUp(CeilDiv(task.target_length, first.tiles.parts), kBlockBytes / bytes);
  KernelLaunch launch{};
  ScatterTiling& tiling = launch.tiling;
  tiling.second_launch = true;
  tiling.task = task;
  tiling.tiles.parts = first.tiles.parts;
  tiling.tiles.half_bytes = bytes == 1 ? Narrow(length * 2) : 0;
  tiling.tiles.wide_tile_bytes = bytes < 4 ? Narrow(length * 4) : 0;
  tiling.partials = {0, Narrow(length), CeilDiv(task.target_length, length), Narrow(length * bytes),
                     Narrow(length * 4 * first.tiles.parts)};
  launch.cores = Narrow(OuterCount(task) * tiling.partials.slices);
  launch.ub_bytes = tiling.tiles.half_bytes + tiling.tiles.wide_tile_bytes +
                    tiling.partials.slice_bytes + tiling.partials.partial_bytes;
  return launch;
}

double MergeUs(const KernelLaunch& merge, const Platform& platform) {
  const double parts = Real(merge.tiling.tiles.parts);
  const Transfer partials = {1, parts, Real(merge.tiling.partials.partial_bytes)};
  const double cycles = kLoadLatencyCycles + partials.LoadCycles() +
                        VectorCycles(std::log2(parts) + 4, 2, partials.bytes / 4) + 110 +
                        kStoreLatencyCycles;
  return EstimateUs(platform, cycles, merge.cores * partials.GmBytes());
}

}  // namespace

Offer PlanPrivate(const Problem& problem, const Platform& platform) {
  if (const auto obstacle = SortingEngineObstacle(problem)) return Offer::Decline(*obstacle);
  const ScatterTask task = TaskWithInner(problem, std::nullopt);
  if (task.reduction == Reduction::kNone) return Offer::Decline("overwrites cannot be merged");
  if (task.axis_part_count != 0 || task.axis.strides.input != 1) {
    return Offer::Decline("the scatter axis is not contiguous");
  }
  const int64_t parts = platform.vector_cores / OuterCount(task);
  if (parts < 2 || task.axis.extent <= kSortGroup) {
    return Offer::Decline("there are no spare cores, or too few updates to share");
  }
  std::optional<Plan> plan =
      PlanTiles(task, platform, kSortingEngine, {1, task.target_length, parts});
  if (!plan) return Offer::Decline("the scatter axis is too long for UB");
  ScatterTiling& first = plan->launches.front().tiling;
  first.partials.identity_bits = IdentityBits(task);
  const KernelLaunch merge = MergeLaunch(first);
  if (merge.ub_bytes > platform.ub_bytes) return {};
  plan->workspace_bytes = first.tiles.tile_count * task.target_length * 4;
  plan->estimated_us += MergeUs(merge, platform);
  plan->launches.push_back(merge);
  return {plan};
}

}  // namespace ascend_scatter
