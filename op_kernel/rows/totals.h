// Where the totals of long runs are in the workspace, and how a record names one.
#pragma once

#include "../buckets/sorted_chunks.h"
#include "../contract/strategies/merged_rows.h"
#include "../numerics/element.h"
#include "../numerics/reductions.h"
#include "kernel_operator.h"
#include "row_writer.h"
#include "strips.h"

namespace ascend_scatter {

SCATTER_INLINE uint32_t TotalsPerChunk(const SortedChunks& chunks) {
  return chunks.longest_run == 0 ? 0 : chunks.slots / (chunks.longest_run + 1U);
}

// The updates of one strip, and the totals that stand for some of them.
template <typename T>
struct RowSources {
  const ScatterTask* task;
  GM_ADDR updates;
  GM_ADDR totals;
  int64_t total_bytes;

  static SCATTER_INLINE RowSources Of(const ScatterTask& task, const SortedRows& rows,
                                      const Strip& strip) {
    constexpr int64_t kBytes = sizeof(typename Element<T>::Scalar);
    const int64_t earlier_totals =
        strip.group * rows.chunks.per_group * TotalsPerChunk(rows.chunks);
    return {&task, strip.operands.updates,
            AfterChunks(strip.operands.workspace, rows.chunks) +
                (earlier_totals * rows.length + strip.column) * kBytes,
            rows.length * kBytes};
  }

  SCATTER_INLINE GM_ADDR Total(int32_t number) const { return totals + number * total_bytes; }

  SCATTER_INLINE int32_t ValueOfTotal(int32_t number, uint32_t count) const {
    return ~(NeedsCount(task->reduction) ? number << kTotalCountBits | Signed(count - 1) : number);
  }

  SCATTER_INLINE RowSource Update(int32_t value) const {
    if (value >= 0)
      return {updates + value * task->axis.updates * int64_t{sizeof(T)}, RowKind::kUpdate, 1};
    if (!NeedsCount(task->reduction)) return {Total(~value), RowKind::kTotal, 1};
    return {Total(~value >> kTotalCountBits), RowKind::kTotal,
            (~value & ((1 << kTotalCountBits) - 1)) + 1};
  }
};

}  // namespace ascend_scatter
