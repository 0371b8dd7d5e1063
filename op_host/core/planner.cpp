#include "op_host/core/planner.h"

#include "op_host/core/strategies/strategies.h"

namespace ascend_scatter {
namespace {

#define ASCEND_SCATTER_ROW(id, name, planner, ...) &(planner),
constexpr std::array kPlanners = {ASCEND_SCATTER_STRATEGIES(ASCEND_SCATTER_ROW)};
#undef ASCEND_SCATTER_ROW

Offer Ask(Strategy strategy, const Problem& problem, const Platform& platform) {
  Offer offer = kPlanners[static_cast<size_t>(strategy)](problem, platform);
  if (offer.plan) offer.plan->tiling.strategy = strategy;
  return offer;
}

std::string DescribeWork(const ScatterTiling& tiling) {
  if (tiling.strategy == Strategy::kRows) {
    const ScatterRows& rows = tiling.rows;
    return Concat("rows dealt to ", rows.owners, " owners in strips of ", rows.strip_length,
                  ", indices in chunks of ", rows.chunk_length);
  }
  const ScatterTiles& tiles = tiling.tiles;
  return Concat(tiles.tile_count, " tiles of ", tiles.tile_lanes, " x ", tiles.tile_length,
                ", indices in chunks of ", tiles.tile_lanes, " x ", tiles.chunk_length);
}

}  // namespace

Plan MakePlan(const Problem& problem, const Platform& platform, std::optional<Strategy> forced) {
  Offer best;
  for (const auto& strategy : kStrategies) {
    if (forced && strategy.id != *forced) continue;
    const Offer offer = Ask(strategy.id, problem, platform);
    best.Consider(offer.plan);
    best.refusal = offer.refusal;
  }
  if (best.plan) return *best.plan;
  Refuse(ErrorKind::kValue, "strategy '", forced ? NameOf(*forced) : "any",
         "' cannot serve this call: ", best.refusal);
}

std::string Describe(const Plan& plan) {
  return Concat(NameOf(plan.tiling.strategy), " on ", plan.cores,
                " cores: ", DescribeWork(plan.tiling), ", ", plan.ub_bytes, " bytes of UB");
}

}  // namespace ascend_scatter
