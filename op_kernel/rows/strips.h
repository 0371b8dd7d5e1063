// A row is `row_length` neighbouring lanes. It is cut into strips of a batch's pitch.
#pragma once

#include "../primitives/integers.h"
#include "../primitives/operands.h"
#include "kernel_operator.h"

namespace ascend_scatter {

struct Strip {
  Operands operands;  // At its first lane.
  int64_t group;      // Which of the call's independent sets of rows it is in.
  int64_t column;
  uint32_t length;
};

template <typename T>
SCATTER_INLINE Strip StripAt(const Operands& operands, const ScatterTask& task, int64_t row_length,
                             uint32_t pitch, int64_t number) {
  const int64_t strips_per_row = PieceCount(row_length, pitch);
  const int64_t group = number / strips_per_row;
  const int64_t column = number % strips_per_row * pitch;
  return {LaneAt<T>(operands, task, group * row_length + column), group, column,
          PieceLength(row_length, column, pitch)};
}

}  // namespace ascend_scatter
