// Cutting rows into strips of a batch's pitch, and finding a strip in GM.
#pragma once

#include "../contract/rows.h"
#include "../numerics/positions.h"
#include "../primitives/integers.h"
#include "../primitives/operands.h"
#include "kernel_operator.h"
#include "row_array.h"

namespace ascend_scatter {

struct Strip {
  Operands operands;  // At its first lane.
  int64_t lane;
  int64_t group;  // The lanes of a row are a group.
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
  return {LaneAt<T>(operands, task, lane), lane, group, column,
          PieceLength(RowLength(task, batch), column, batch.pitch)};
}

// Rows of `length` elements that lie in GM as they do in UB.
SCATTER_INLINE RowArray PlainRows(GM_ADDR first, int64_t step, uint32_t length, uint32_t pitch,
                                  uint32_t element_bytes) {
  return {first, step, Joined({1, length * element_bytes, 0, 0}), pitch * element_bytes};
}

// The strides are the operand's, from row to row and from piece to piece.
template <typename T>
SCATTER_INLINE RowArray OperandRows(GM_ADDR first, int64_t row_stride, int64_t piece_stride,
                                    const RowBatchLayout& batch, uint32_t length) {
  constexpr uint32_t kBytes = sizeof(T);
  RowArray array = PlainRows(first, row_stride * kBytes, length, batch.pitch, kBytes);
  if (const RowPieces& pieces = batch.pieces; pieces.length != 0) {
    array.row = Joined({length / pieces.pitch, pieces.length * kBytes, piece_stride * kBytes,
                        pieces.pitch * kBytes});
  }
  return array;
}

template <typename T>
SCATTER_INLINE RowArray UpdateRows(const ScatterTask& task, const RowBatchLayout& batch,
                                   const Strip& strip) {
  return OperandRows<T>(strip.operands.updates, task.axis.updates,
                        AxisOfPieces(task, batch.pieces).strides.updates, batch, strip.length);
}

// `whole` has the operands at their first lane.
template <typename T>
SCATTER_INLINE RowArray TargetRows(const ScatterTask& task, const RowBatchLayout& batch,
                                   const Strip& strip, const Operands& whole) {
  const bool is_split = task.split_rank != 0;
  RowArray array =
      OperandRows<T>(strip.operands.input, is_split ? 1 : task.axis.input,
                     AxisOfPieces(task, batch.pieces).strides.input, batch, strip.length);
  if (is_split) array.split = &task;
  if (task.finds_positions) array.positions = PositionMap::Of<T>(whole).At(array.first);
  return array;
}

}  // namespace ascend_scatter
