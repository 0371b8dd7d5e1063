// Where the totals of long runs are in the workspace, and how a record names one.
#pragma once

#include "../contract/rows.h"
#include "../numerics/reductions.h"
#include "kernel_operator.h"
#include "row_writer.h"
#include "strips.h"

namespace ascend_scatter {

template <typename T>
struct TotalPlaces : StripPlaces<T> {
  GM_ADDR totals;
  int64_t total_bytes;
  int64_t row_bytes;  // A total's positions, if any, follow its row.

  // The groups take turns, so their totals of one number lie side by side.
  static SCATTER_INLINE TotalPlaces Of(const ScatterTask& task, const RowBatchLayout& batch,
                                       const Strip& strip, GM_ADDR first, int64_t groups) {
    const int64_t row = RowLength(task, batch) * kTotalBytes<T>;
    const int64_t bytes = task.finds_positions ? 2 * row : row;
    return {{&task, strip.operands},
            first + strip.group * bytes + strip.column * kTotalBytes<T>,
            groups * bytes,
            row};
  }

  SCATTER_INLINE PositionMap TotalMap() const { return {totals, totals + row_bytes, 1}; }

  SCATTER_INLINE GM_ADDR Total(int32_t number) const { return totals + number * total_bytes; }

  SCATTER_INLINE GM_ADDR TotalOfValue(int32_t value) const {
    return Total(NeedsCount(this->task->reduction) ? ~value >> kTotalCountBits : ~value);
  }
};

SCATTER_INLINE int32_t ValueOfTotal(const ScatterTask& task, int32_t number, int32_t count) {
  return ~(NeedsCount(task.reduction) ? number << kTotalCountBits | (count - 1) : number);
}

}  // namespace ascend_scatter
