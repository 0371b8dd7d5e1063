// A tile is some lanes by one window of the axis. A chunk is some of those lanes' indices, with
// their updates.
#pragma once

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../index_filter.h"
#include "../operands.h"
#include "../transfer.h"
#include "kernel_operator.h"

namespace ascend_scatter {

struct Tile {
  int64_t number;
  int64_t group;
  Operands lanes;
  Box box;
  Interval window;
  // The positions along the axis whose indices it takes.
  int64_t start;
  int64_t end;
};

template <typename T>
__aicore__ inline Tile TileAt(const Operands& operands, const ScatterTiling& tiling,
                              int64_t number) {
  const ScatterTask& task = tiling.task;
  const ScatterTiles& tiles = tiling.tiles;
  const int64_t sweep = number / tiles.sweep_tiles;
  const int64_t start = sweep % tiles.parts * tiles.part_length;
  // Lanes count faster than windows, so that an index that is hot in all lanes spreads over the
  // cores.
  const int64_t groups = tiles.tile_count / tiles.parts / tiles.windows;
  const int64_t group = sweep / tiles.parts % groups;
  const int64_t window =
      sweep / tiles.parts / groups * tiles.sweep_tiles + number % tiles.sweep_tiles;
  const int64_t first = window * tiles.tile_length;
  const int64_t inner = group % tiles.lane_groups * tiles.tile_lanes;
  const Box box = {PieceLength(task.inner.extent, inner, tiles.tile_lanes),
                   PieceLength(task.target_length, first, tiles.tile_length)};
  return {number,
          group,
          LaneAt<T>(operands, task, group / tiles.lane_groups, inner),
          box,
          {static_cast<int32_t>(first), static_cast<int32_t>(first + box.positions - 1)},
          start,
          Smaller(start + tiles.part_length, task.axis.extent)};
}

// The number of this core's next tile, or -1.
__aicore__ inline int64_t NumberAfter(const Tile& tile, const ScatterTiling& tiling) {
  const int64_t sweep_tiles = tiling.tiles.sweep_tiles;
  if ((tile.number + 1) % sweep_tiles != 0 && tile.window.last + 1 < tiling.task.target_length) {
    return tile.number + 1;
  }
  const int64_t sweep = tile.number / sweep_tiles + AscendC::GetBlockNum();
  return sweep < tiling.tiles.tile_count ? sweep * sweep_tiles : -1;
}

// Slots count from the first element in UB to the last, padding included.
struct Chunk {
  Bytes indices;
  Bytes updates;
  Box box;
  uint32_t index_slots;
  uint32_t update_slots;
};

}  // namespace ascend_scatter
