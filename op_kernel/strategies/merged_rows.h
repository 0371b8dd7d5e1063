// The strategy that deals row updates to cores by position. After the first launch, a frequent row
// has only a few records in each chunk. In the second, a job is one strip of columns of one
// bucket's rows. Its core reads their records, groups them by row, and reads and writes each row by
// DMA.
#pragma once

#include "../buckets/bucket_keys.h"
#include "../buckets/bucket_loader.h"
#include "../contract/strategies/merged_rows.h"
#include "../rows/hit_list.h"
#include "../rows/row_sorter.h"
#include "../rows/row_writer.h"
#include "../rows/strips.h"
#include "../rows/totals.h"
#include "../rows/windows.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const RowSortTiling& tiling) {
  RowSorter<T>(operands, tiling).Run();
}

// A hit's row is its key.
template <typename T>
struct BucketRows : TotalPlaces<T> {
  static constexpr Totals kTotals = Totals::kRead;
  int64_t row_of_key_zero;
  int64_t rows_per_key;

  SCATTER_INLINE GM_ADDR Target(int32_t key) const {
    return this->Row(row_of_key_zero + key * rows_per_key);
  }
};

template <typename T>
class RowMerger {
 public:
  SCATTER_INLINE RowMerger(const Operands& operands, const RowMergeTiling& tiling)
      : tiling_(tiling),
        hits_(tiling.buffers.hits),
        loader_(operands.workspace, tiling.rows.chunks, tiling.buffers.loader),
        writer_(operands, tiling.task, tiling.rows.batch, tiling.buffers.writer) {}

  // Strips count faster than buckets, so that a frequent row still spreads over the cores.
  SCATTER_INLINE void Run(const Operands& operands) {
    const ScatterTask& task = tiling_.task;
    const SortedRows& rows = tiling_.rows;
    const BucketKeys keys(rows.buckets);
    const int64_t buckets = rows.buckets.count;
    const int64_t strips = rows.chunks.groups * StripsPerRow(task, rows.batch);
    hits_.SetUp();
    for (int64_t job = AscendC::GetBlockIdx(); job < strips * buckets;
         job += AscendC::GetBlockNum()) {
      const Strip strip = StripAt<T>(operands, task, rows.batch, job % strips);
      const int64_t bucket = job / strips;
      segments_ = BucketSegments(rows.chunks, strip.group, bucket);
      const int64_t first_row = keys.FirstStripe(bucket);
      const int64_t row_count = PieceCount(task.target_length - first_row, rows.buckets.count);
      const Interval window = {keys.KeyAt(bucket, 0), keys.KeyAt(bucket, row_count - 1)};
      writer_.BeginStrip(
          {TotalPlaces<T>::Of(task, rows, strip), first_row - window.first * buckets, buckets},
          strip.length);
      UpdateAllWindows(*this, hits_, writer_, window, tiling_.first_window_rows);
    }
  }

  SCATTER_INLINE void BeginScan() {
    loader_.Start(segments_);
    done_ = false;
    Fetch();
  }

  SCATTER_INLINE bool ScanDone() const { return done_; }

  SCATTER_INLINE Candidates Next() {
    const Chunk chunk = fetched_;
    done_ = loader_.Done();
    Order<HardEvent::MTE2_V>();
    if (!done_) Fetch();
    return {chunk.indices.ReinterpretCast<int32_t>(), chunk.updates.ReinterpretCast<int32_t>(),
            chunk.index_slots, 0, nullptr};
  }

 private:
  SCATTER_INLINE void Fetch() {
    Order<HardEvent::V_MTE2>();
    fetched_ = loader_.Fetch();
  }

  const RowMergeTiling& tiling_;
  HitList hits_;
  BucketLoader<int32_t> loader_;
  RowWriter<T, BucketRows<T>> writer_;
  Segments segments_ = {};
  Chunk fetched_ = {};
  bool done_ = false;
};

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const RowMergeTiling& tiling) {
  RowMerger<T>(operands, tiling).Run(operands);
}

}  // namespace ascend_scatter
