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
};

// The tiles and their layout, with no chunk yet. Nothing if DMA cannot reach them or they are too
// large.
std::optional<TileShape> CutTiles(const Problem& problem, const Platform& platform,
                                  const TileChoice& choice);

// Gives the tiles the longest chunk that fits UB beside them, if there is one.
std::optional<TilePlan> PlanChunks(std::optional<TileShape> shape, const Platform& platform,
                                   const UpdaterModel& updater);

// The best of some tiles that hold the whole axis of a multiple of `lane_multiple` lanes.
std::optional<TilePlan> PlanWholeAxis(const Problem& problem, const Platform& platform,
                                      const UpdaterModel& updater, int64_t lane_multiple = 1);

// For the kernels that call RunGrid.
template <typename Tiling, typename UpdaterBuffers>
Offer GridOffer(const std::optional<TilePlan>& plan, const Platform& platform,
                UpdaterBuffers (*buffers_for)(const TileShape&), std::string_view refusal) {
  if (!plan) return Offer::Decline(refusal);
  const TileShape& shape = plan->shape;
  const Tiling tiling = {shape.problem.task,
                         {shape.tile_count, ToUint32(shape.lanes), ToUint32(shape.length)},
                         shape.Layouts(),
                         {buffers_for(shape), shape.LoaderBuffers(), shape.TileBuffers()}};
  return {Plan{{LaunchOf(tiling, shape.problem.dtype, CoresFor(shape.tile_count, platform))},
               0,
               plan->estimated_us}};
}

std::string DescribeGrid(const TileGrid& grid, const TileLayouts& layouts);

// Tries lengths for tiles of `lanes` lanes, from the longest that might fit downwards. Stops once
// `try_length` has accepted kTileCandidates of them.
template <typename Try>
void ForEachWindowLength(const Problem& problem, const Platform& platform, int64_t lanes,
                         Try try_length) {
  const int64_t groups = problem.group_count(lanes);
  // Lengths are a multiple of this, so that each window starts on a block of GM if its lane does.
  const int64_t step = problem.task.axis.input == 1 ? kBlockBytes / problem.element_bytes() : 1;
  const int64_t all_steps = CeilDiv(problem.target_length(), step);
  const int64_t most_steps = platform.ub_bytes / (lanes * step * problem.element_bytes());
  int64_t steps = std::min(CeilDiv(all_steps, 2), most_steps);
  for (int found = 0; steps > 0 && found < kTileCandidates; steps = steps * 4 / 5) {
    steps = CeilDiv(all_steps, FillRounds(CeilDiv(all_steps, steps), groups, platform));
    if (steps == all_steps) return;
    found += try_length(steps * step) ? 1 : 0;
  }
}

}  // namespace ascend_scatter
