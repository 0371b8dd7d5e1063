// What the strategies with a grid of tiles share, whichever updater they have.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "op_host/core/planner/strategy.h"
#include "op_host/core/tiles/tile.h"

namespace ascend_scatter {

// The parts of their choices. Each lane of a chunk is padded to a multiple of `kSlotMultiple`.
enum TileChoice : uint8_t {
  kInnerAxis,
  kLaneGroups,
  kLaneMultiple,
  kWindows,
  kTileBuffers,
  kSlotMultiple
};
inline constexpr std::string_view kTileChoiceNames =
    "axis groups lane_multiple windows buffers slot_multiple";

inline Obstacle GridObstacle(const Problem& problem) {
  if (problem.task.split_rank != 0) return "the indexed axes of the target have no single stride";
  return std::nullopt;
}

// Tiles that hold the whole axis of some lanes, so that each index is read once.
void AddWholeAxisTiles(Ladders& ladders, const Problem& problem, const UpdaterModel& updater,
                       int64_t lane_multiple = 1);

// Tiles that hold one window, for an axis too long for UB or too few lanes for the cores. Each
// filters all the indices of its lanes.
void AddWindowTiles(Ladders& ladders, const Problem& problem);

// The tiles and their layout, with no chunk yet. Nothing if DMA cannot reach them or they are too
// large. With two buffers, the next tile loads while this one is worked on.
std::optional<TileShape> CutTiles(const Problem& problem, int64_t lanes, int64_t length,
                                  int64_t most_buffers);
std::optional<TileShape> CutTiles(const Problem& problem, const Choice& choice);

// Gives the tiles the longest chunk that fits UB beside them, if there is one.
std::optional<TileShape> FitChunk(TileShape shape, const UpdaterModel& updater, int64_t multiple);

Estimate EstimateTiles(const TileShape& shape, const UpdaterModel& updater);

// For the kernels that call RunGrid.
template <typename Tiling, typename UpdaterBuffers>
std::optional<Plan> BuildGrid(std::optional<TileShape> shape, const Choice& choice,
                              const UpdaterModel& updater,
                              UpdaterBuffers (*buffers_for)(const TileShape&)) {
  if (shape) shape = FitChunk(*shape, updater, choice[kSlotMultiple]);
  if (!shape) return std::nullopt;
  const Tiling tiling = {shape->problem.task,
                         {shape->tile_count, ToUint32(shape->length),
                          CheckedCast<uint16_t>(shape->lanes), shape->shifts_windows},
                         shape->Layouts(),
                         {buffers_for(*shape), shape->LoaderBuffers(), shape->TileBuffers()}};
  return Plan{
      {LaunchOf(tiling, shape->problem, shape->tile_count)}, 0, EstimateTiles(*shape, updater)};
}

std::string DescribeGrid(const TileGrid& grid, const TileLayouts& layouts);

}  // namespace ascend_scatter
