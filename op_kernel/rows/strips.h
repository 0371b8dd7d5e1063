// Cutting rows into strips of a batch's pitch.
#pragma once

#include "../contract/rows.h"
#include "../primitives/integers.h"
#include "../primitives/operands.h"
#include "kernel_operator.h"

namespace ascend_scatter {

struct Strip {
  Operands operands;  // At its first lane.
  int64_t group;      // The lanes of a row are a group.
  int64_t column;
  uint32_t length;
};

SCATTER_INLINE const ScatterDim& AxisOfPieces(const ScatterTask& task, const RowPieces& pieces) {
  return task.dims[pieces.length > 1 ? 1 : 0];
}

// With the padding between its pieces.
SCATTER_INLINE int64_t RowLength(const ScatterTask& task, const RowBatchLayout& batch) {
  if (batch.pieces.length != 0) return AxisOfPieces(task, batch.pieces).extent * batch.pieces.pitch;
  return batch.spans_lanes ? InnerAxis(task).extent : 1;
}

SCATTER_INLINE int64_t StripsPerRow(const ScatterTask& task, const RowBatchLayout& batch) {
  return PieceCount(RowLength(task, batch), batch.pitch);
}

template <typename T>
SCATTER_INLINE Strip StripAt(const Operands& operands, const ScatterTask& task,
                             const RowBatchLayout& batch, int64_t number) {
  const int64_t group = number / StripsPerRow(task, batch);
  const int64_t column = number % StripsPerRow(task, batch) * batch.pitch;
  int64_t lane = group * RowLength(task, batch) + column;
  if (batch.pieces.length != 0) lane = lane / batch.pieces.pitch * batch.pieces.length;
  return {LaneAt<T>(operands, task, lane), group, column,
          PieceLength(RowLength(task, batch), column, batch.pitch)};
}

// Where the updates and the rows of one strip are.
template <typename T>
struct StripPlaces {
  static constexpr bool kInOrder = false;
  const ScatterTask* task;
  Operands strip;

  SCATTER_INLINE GM_ADDR Update(int32_t position) const {
    return strip.updates + position * task->axis.updates * int64_t{sizeof(T)};
  }
  SCATTER_INLINE GM_ADDR Row(int64_t index) const {
    return strip.input + TargetOffset(*task, index) * int64_t{sizeof(T)};
  }
};

}  // namespace ascend_scatter
