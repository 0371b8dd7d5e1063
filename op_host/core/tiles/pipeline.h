// Choosing the size of tiles and chunks, and estimating the pipeline, whichever updater it has.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "op_host/core/planner/plan.h"
#include "op_host/core/planner/platform.h"
#include "op_host/core/tiles/tile.h"

namespace ascend_scatter {

// The largest tile that fits leaves little room for indices, so a few smaller ones are tried too.
inline constexpr int kTileCandidates = 6;

struct TileChoice {
  int64_t lanes;
  int64_t length;
  // Whether the next tile loads while this one is worked on, which halves the room for a tile.
  bool loads_ahead = true;
};

struct TilePlan {
  TileShape shape;
  double estimated_us;
  double crowded_extra_us;
  int64_t slot_multiple;
};

// The tiles and their layout, with no chunk yet. Nothing if DMA cannot reach them or they are too
// large.
std::optional<TileShape> CutTiles(const Problem& problem, const Platform& platform,
                                  const TileChoice& choice);

// Gives the tiles the longest chunk that fits UB beside them, if there is one. Each lane's
// slots are padded to a `multiple`.
std::optional<TilePlan> PlanChunks(std::optional<TileShape> shape, const Platform& platform,
                                   const UpdaterModel& updater, int64_t multiple = 1);

// The best of some tiles that hold the whole axis of a multiple of `lane_multiple` lanes.
std::optional<TilePlan> PlanWholeAxis(const Problem& problem, const Platform& platform,
                                      const UpdaterModel& updater, int64_t lane_multiple = 1);

// The best of some tiles that hold one window of the axis.
std::optional<TilePlan> PlanWindows(const Problem& problem, const Platform& platform,
                                    const UpdaterModel& updater);

// Tiles like those of `similar`, which is for a larger problem.
std::optional<TilePlan> RefitTiles(const Problem& problem, const Platform& platform,
                                   const UpdaterModel& updater, const TilePlan& similar);

// For the kernels that call RunGrid.
template <typename Tiling, typename UpdaterBuffers>
Offer GridOffer(const std::optional<TilePlan>& plan, const Platform& platform,
                UpdaterBuffers (*buffers_for)(const TileShape&), std::string_view refusal) {
  if (!plan) return Offer::Decline(refusal);
  const TileShape& shape = plan->shape;
  const Tiling tiling = {shape.problem.task,
                         {shape.tile_count, ToUint32(shape.length),
                          CheckedCast<uint16_t>(shape.lanes), shape.shifts_windows},
                         shape.Layouts(),
                         {buffers_for(shape), shape.LoaderBuffers(), shape.TileBuffers()}};
  return {Plan{{LaunchOf(tiling, shape.problem.dtype, CoresFor(shape.tile_count, platform))},
               0,
               plan->estimated_us,
               plan->crowded_extra_us}};
}

// The same, for an updater whose tiles come from CutTiles, and so can be refitted.
template <typename Tiling, typename UpdaterBuffers>
Offer RefittableGridOffer(const std::optional<TilePlan>& plan, const Platform& platform,
                          UpdaterBuffers (*buffers_for)(const TileShape&),
                          const UpdaterModel& updater, std::string_view refusal) {
  Offer offer = GridOffer<Tiling>(plan, platform, buffers_for, refusal);
  if (!plan) return offer;
  offer.refit = [similar = *plan, buffers_for, &updater](const Problem& problem,
                                                         const Platform& chip) {
    return GridOffer<Tiling>(RefitTiles(problem, chip, updater, similar), chip, buffers_for,
                             kDoesNotFitUb);
  };
  return offer;
}

std::string DescribeGrid(const TileGrid& grid, const TileLayouts& layouts);

}  // namespace ascend_scatter
