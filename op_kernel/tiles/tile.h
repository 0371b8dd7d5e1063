// A tile is a part of the target that a core holds in UB: some lanes by one window of the axis.
// A chunk is some of those lanes' indices, with their updates.
#pragma once

#include "../contract/task.h"
#include "../contract/tiles.h"
#include "../primitives/buffers.h"
#include "../primitives/indices.h"
#include "../primitives/layout.h"
#include "../primitives/operands.h"
#include "kernel_operator.h"

namespace ascend_scatter {

struct Tile {
  int64_t number;
  int64_t first_lane;
  Operands operands;  // At the start of the first lane.
  Piece size;
  Interval window;
  // The tile takes the indices at these positions along the axis.
  int64_t start;
  int64_t end;
};

// Slots count from the first element in UB to the last, with any padding between them.
struct Chunk {
  Bytes indices;
  Bytes updates;
  Piece size;
  uint32_t index_slots;
  uint32_t update_slots;
};

constexpr int64_t kNoTile = -1;

// A tile that takes all of its lanes' indices.
template <typename T>
SCATTER_INLINE Tile MakeTile(const Operands& operands, const ScatterTask& task, int64_t number,
                             int64_t first_lane, uint32_t lanes, int64_t first, uint32_t length) {
  const uint32_t positions = PieceLength(task.target_length, first, length);
  return {number,
          first_lane,
          LaneAt<T>(operands, task, first_lane),
          {lanes, positions},
          {static_cast<int32_t>(first), static_cast<int32_t>(first + positions - 1)},
          0,
          task.update_count};
}

// For kernels that divide a lane's updates among cores. The tile is the whole of one lane, and
// takes one of the lane's `shares` of indices.
template <typename T>
SCATTER_INLINE Tile ShareOfLane(const Operands& operands, const ScatterTask& task, int64_t number,
                                uint32_t shares, uint32_t share_length) {
  Tile tile = MakeTile<T>(operands, task, number, number / shares, 1, 0,
                          static_cast<uint32_t>(task.target_length));
  tile.start = number % shares * share_length;
  tile.end = tile.start + PieceLength(task.update_count, tile.start, share_length);
  return tile;
}

// Deals the tiles of a grid to the cores in turn.
template <typename T>
struct GridSchedule {
  const Operands& operands;
  const ScatterTask& task;
  const TileGrid& grid;

  SCATTER_INLINE int64_t First() const { return AscendC::GetBlockIdx(); }

  SCATTER_INLINE int64_t After(const Tile& tile) const {
    const int64_t number = tile.number + AscendC::GetBlockNum();
    return number < grid.tile_count ? number : kNoTile;
  }

  // Lanes count faster than windows, so that an index that is frequent in all lanes still spreads
  // over the cores.
  SCATTER_NOINLINE Tile At(int64_t number) const {
    const int64_t inner_extent = InnerAxis(task).extent;
    const int64_t inner_groups = PieceCount(inner_extent, grid.tile_lanes);
    const int64_t groups = grid.tile_count / PieceCount(task.target_length, grid.tile_length);
    const int64_t group = number % groups;
    const int64_t inner = group % inner_groups * grid.tile_lanes;
    return MakeTile<T>(operands, task, number, group / inner_groups * inner_extent + inner,
                       PieceLength(inner_extent, inner, grid.tile_lanes),
                       number / groups * grid.tile_length, grid.tile_length);
  }
};

}  // namespace ascend_scatter
