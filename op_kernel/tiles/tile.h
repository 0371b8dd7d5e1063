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
  const int64_t start = number % tiles.parts * tiles.part_length;
  // Lanes count faster than windows, so that an index that is hot in all lanes spreads over the
  // cores.
  const int64_t groups = tiles.tile_count / tiles.parts / tiles.windows;
  const int64_t group = number / tiles.parts % groups;
  const int64_t first = number / tiles.parts / groups * tiles.tile_length;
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

// Slots count from the first element in UB to the last, padding included.
struct Chunk {
  Bytes indices;
  Bytes updates;
  Box box;
  uint32_t index_slots;
  uint32_t update_slots;
};

}  // namespace ascend_scatter
