#include "op_host/core/planner.h"

#include <utility>

#include "op_host/core/strategies/strategies.h"

namespace ascend_scatter {
namespace {

#define ASCEND_SCATTER_ROW(id, name, planner, ...) &(planner),
constexpr std::array kPlanners = {ASCEND_SCATTER_STRATEGIES(ASCEND_SCATTER_ROW)};
#undef ASCEND_SCATTER_ROW

#define ASCEND_SCATTER_ROW(id, name, planner, Run, launches, ...) (launches),
constexpr std::array kLaunchCounts = {ASCEND_SCATTER_STRATEGIES(ASCEND_SCATTER_ROW)};
#undef ASCEND_SCATTER_ROW

template <typename Eligible>
Plan Cheapest(const Problem& problem, const Platform& platform, std::string_view asked,
              const Eligible& eligible) {
  Offer best;
  for (const auto& strategy : kStrategies) {
    if (!eligible(strategy.id)) continue;
    Offer offer = Ask(strategy.id, problem, platform);
    best.Consider(std::move(offer.plan));
    best.refusal = offer.refusal;
  }
  if (best.plan) return std::move(*best.plan);
  Refuse(ErrorKind::kValue, "strategy '", asked, "' cannot serve this call: ", best.refusal);
}

std::string DescribeWork(const ScatterTiling& tiling) {
  const ScatterRows& rows = tiling.rows;
  const ScatterTiles& tiles = tiling.tiles;
  if (tiling.strategy == Strategy::kRows) {
    return Concat("rows in strips of ", rows.strip_length, ", dealt to ", rows.owners,
                  " owners, indices in chunks of ", rows.chunk_length);
  }
  if (tiling.strategy == Strategy::kDirect) {
    return Concat("groups of ", rows.group_lanes, " lanes, dealt to ", rows.owners, " owners");
  }
  if (tiling.strategy == Strategy::kBucketed && !tiling.second_launch) {
    return Concat("sorts ", tiles.tile_count, " chunks of ", tiles.chunk_length, " updates");
  }
  if (tiling.strategy == Strategy::kPrivate && tiling.second_launch) {
    return Concat("merges ", tiles.parts, " copies in slices of ", tiling.partials.slice_length);
  }
  const std::string sweeps = tiles.sweep_tiles == 1 ? "" : Concat(" sweeps of ", tiles.sweep_tiles);
  return Concat(tiles.tile_count, sweeps, " tiles of ", tiles.tile_lanes, " x ", tiles.tile_length,
                ", indices in chunks of ", tiles.tile_lanes, " x ", tiles.chunk_length);
}

}  // namespace

Offer Ask(Strategy strategy, const Problem& problem, const Platform& platform) {
  Offer offer = kPlanners[static_cast<size_t>(strategy)](problem, platform);
  if (offer.plan) {
    for (KernelLaunch& launch : offer.plan->launches) launch.tiling.strategy = strategy;
  }
  return offer;
}

Plan MakePlan(const Problem& problem, const Platform& platform, std::optional<Strategy> forced) {
  return Cheapest(problem, platform, forced ? NameOf(*forced) : "any",
                  [&](Strategy strategy) { return !forced || strategy == *forced; });
}

Plan MakeOneLaunchPlan(const Problem& problem, const Platform& platform) {
  return Cheapest(problem, platform, "any", [](Strategy strategy) {
    return kLaunchCounts[static_cast<size_t>(strategy)] == 1;
  });
}

std::string Describe(const Plan& plan) {
  std::string text(NameOf(plan.launches.front().tiling.strategy));
  for (const KernelLaunch& launch : plan.launches) {
    text += Concat(launch.tiling.second_launch ? "; then" : "", " on ", launch.cores,
                   " cores: ", DescribeWork(launch.tiling), ", ", launch.ub_bytes, " bytes of UB");
  }
  return plan.workspace_bytes == 0
             ? text
             : Concat(text, "; ", plan.workspace_bytes, " bytes of workspace");
}

}  // namespace ascend_scatter
