// Where the totals of long runs are in the workspace, and how a record names one.
#pragma once

#include "../buckets/sorted_chunks.h"
#include "../contract/strategies/merged_rows.h"
#include "../numerics/reductions.h"
#include "kernel_operator.h"
#include "row_writer.h"
#include "strips.h"

namespace ascend_scatter {

template <typename T>
struct TotalPlaces : StripPlaces<T> {
  GM_ADDR totals;
  int64_t total_bytes;

  static SCATTER_INLINE TotalPlaces Of(const ScatterTask& task, const SortedRows& rows,
                                       const Strip& strip) {
    const int64_t bytes = RowLength(task, rows.batch) * kTotalBytes<T>;
    const int64_t earlier = strip.group * rows.chunks.per_group * rows.totals_per_chunk;
    GM_ADDR totals = AfterChunks(strip.operands.workspace, rows.chunks);
    return {
        {&task, strip.operands}, totals + earlier * bytes + strip.column * kTotalBytes<T>, bytes};
  }

  SCATTER_INLINE GM_ADDR Total(int32_t number) const { return totals + number * total_bytes; }

  SCATTER_INLINE GM_ADDR TotalOfValue(int32_t value) const {
    return Total(NeedsCount(this->task->reduction) ? ~value >> kTotalCountBits : ~value);
  }
};

SCATTER_INLINE int32_t ValueOfTotal(const ScatterTask& task, int32_t number, int32_t count) {
  return ~(NeedsCount(task.reduction) ? number << kTotalCountBits | (count - 1) : number);
}

}  // namespace ascend_scatter
