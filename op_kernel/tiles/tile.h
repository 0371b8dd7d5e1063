// A tile is a part of the target that a core holds in UB: some lanes by one window of the axis.
// A chunk is some of those lanes' indices, with their updates.
#pragma once

#include "../contract/task.h"
#include "../contract/tiles.h"
#include "../primitives/buffers.h"
#include "../primitives/indices.h"
#include "../primitives/layout.h"
#include "../primitives/operands.h"
#include "../primitives/sort.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// Each `lanes` neighbouring lanes along the inner axis form a group.
struct LaneGroup {
  Operands operands;  // At the start of the first lane.
  uint32_t lanes;
};

template <typename T>
SCATTER_INLINE LaneGroup GroupAt(const Operands& operands, const ScatterTask& task, uint32_t lanes,
                                 int64_t group) {
  const int64_t extent = InnerAxis(task).extent;
  const int64_t inner_groups = PieceCount(extent, lanes);
  const int64_t inner = group % inner_groups * lanes;
  return {LaneAt<T>(operands, task, group / inner_groups * extent + inner),
          PieceLength(extent, inner, lanes)};
}

struct Tile {
  LaneGroup group;
  Interval window;

  SCATTER_INLINE Piece size() const {
    return {group.lanes, static_cast<uint32_t>(window.last - window.first) + 1};
  }
};

// Slots count from the first element in UB to the last, with any padding between them.
struct Chunk {
  Bytes indices;
  Bytes updates;
  Piece size;
  uint32_t index_slots;
  uint32_t update_slots;
  SortedLists lists;  // Only if it comes from an earlier launch.
  int32_t first_position = 0;

  // `words` and the chunk's own indices may be overwritten.
  SCATTER_INLINE Indices Decode(const Words& words, const ScatterTask& task) const {
    return {DecodeIndices(words, indices, task, index_slots), index_slots,
            size.lanes * size.positions};
  }
};

template <typename T>
struct GridSchedule {
  const Operands& operands;
  const ScatterTask& task;
  const TileGrid& grid;

  SCATTER_INLINE int64_t Count() const { return grid.tile_count; }

  // Lanes count faster than windows, so that an index that is frequent in all lanes still spreads
  // over the cores.
  SCATTER_NOINLINE Tile At(int64_t number) const {
    const int64_t windows = PieceCount(task.target_length, grid.tile_length);
    const int64_t groups = grid.tile_count / windows;
    const int64_t window = number / groups;
    const LaneGroup group = GroupAt<T>(operands, task, grid.tile_lanes, number % groups);
    // From the start of the tensor, so that the result never depends on its address.
    const int64_t past_block = (group.operands.input - operands.input) % kBlockBytes;
    const int64_t start =
        window * grid.tile_length - (grid.shifts_windows ? past_block / int64_t{sizeof(T)} : 0);
    const int64_t end = window + 1 == windows ? task.target_length : start + grid.tile_length;
    return {group, {static_cast<int32_t>(window == 0 ? 0 : start), static_cast<int32_t>(end - 1)}};
  }
};

}  // namespace ascend_scatter
