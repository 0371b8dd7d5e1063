// Compare and select, once for each pair of an index row and a target row.
#include <algorithm>

#include "op_host/core/engines.h"
#include "op_host/core/estimate.h"
#include "op_host/core/strategies/strategies.h"

namespace ascend_scatter {
namespace {

// Well past the length at which even a scalar loop is quicker.
constexpr int32_t kLongestAxis = 512;

// Rows of words must each start on a block, and Compare reads whole repeats of them.
bool HasRowsOfLanes(const ScatterPanel& panel) {
  return !panel.along_axis && panel.axis_pitch % kCompareLanes == 0;
}

std::optional<int64_t> Size(TileShape& shape) {
  ScatterTiles& tiles = shape.tiles;
  if (!HasRowsOfLanes(tiles.input) || !HasRowsOfLanes(tiles.indices) ||
      (tiles.updates.lane_pitch != 0 && !HasRowsOfLanes(tiles.updates))) {
    return std::nullopt;
  }
  tiles.word_bytes = DecodesIndices(*shape.task) ? Narrow(shape.indices.slots * 4) : 0;
  tiles.mask_bytes = tiles.tile_lanes / 8;
  tiles.row_bytes = tiles.tile_lanes * 4;
  return SizeWordTile(shape) +
         AllocatedBytes({tiles.word_bytes, tiles.mask_bytes, tiles.row_bytes, tiles.row_bytes});
}

double SetUpCycles(const TileShape& /*shape*/) { return 0; }

double ChunkCycles(const TileShape& shape) {
  const ScatterTiles& tiles = shape.tiles;
  const double lanes = Real(std::min<int64_t>(tiles.tile_lanes, shape.task->inner.extent));
  const double pair = VectorCycles(4, shape.task->reduction == Reduction::kNone ? 3 : 5, lanes) + 5;
  const double spreading = tiles.updates.lane_pitch == 0 ? VectorCycles(2, 13, lanes) : 0;
  return VectorCycles(2, 3, Real(shape.indices.slots)) +
         tiles.chunk_length * (spreading + tiles.tile_length * pair);
}

constexpr TileEngine kSelectingEngine = {kMaxChunkSlots, Size, SetUpCycles, WordTileCycles,
                                         ChunkCycles};

}  // namespace

Offer PlanSelect(const Problem& problem, const Platform& platform) {
  if (const auto obstacle = WordEngineObstacle(problem)) return Offer::Decline(*obstacle);
  if (problem.task.target_length > kLongestAxis)
    return Offer::Decline("the scatter axis is not short");
  Offer offer = PlanWholeAxis(problem, platform, kSelectingEngine, kCompareLanes);
  offer.refusal = "it needs a short axis, and another that is contiguous in every operand";
  return offer;
}

}  // namespace ascend_scatter
