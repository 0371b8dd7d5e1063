// The strategy that deals row updates to cores by position. After the first launch, a frequent row
// has only a few records in each chunk. In the last, a job is one strip of columns of a tile, which
// is some rows of one bucket. Its core reads their records, sorts them by row, and reads and
// writes each row by DMA.
#pragma once

#include "../buckets/bucket_keys.h"
#include "../buckets/bucket_tiles.h"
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
        loader_(operands.workspace, tiling.tiles, tiling.buffers.loader),
        writer_(operands, tiling.task, tiling.batch, tiling.buffers.writer) {}

  // Strips count faster than buckets, so that a frequent row still spreads over the cores.
  SCATTER_INLINE void Run(const Operands& operands) {
    const ScatterTask& task = tiling_.task;
    const BucketTiles& tiles = tiling_.tiles;
    const BucketKeys keys(tiles.buckets);
    const int64_t buckets = tiles.buckets.count;
    const int64_t strips = tiles.chunks.groups * StripsPerRow(task, tiling_.batch);
    hits_.SetUp();
    for (int64_t job = AscendC::GetBlockIdx(); job < strips * buckets * TilesPerBucket(task, tiles);
         job += AscendC::GetBlockNum()) {
      const Strip strip = StripAt<T>(operands, task, tiling_.batch, job % strips);
      const int64_t bucket = job / strips % buckets;
      const int64_t tile = job / strips / buckets;
      const int64_t first_row = keys.FirstStripe(bucket);
      const int64_t place = tile * tiles.stripes_per_tile;
      // The last tile of a smaller bucket may have none.
      const int64_t rows =
          PieceLength(PieceCount(task.target_length - first_row, tiles.buckets.count), place,
                      tiles.stripes_per_tile);
      parcels_ = loader_.Find(strip.group, bucket, tile);
      writer_.BeginStrip(
          {TotalPlaces<T>::Of(task, tiling_.batch, strip,
                              operands.workspace + tiling_.totals_offset, tiles.chunks.groups),
           first_row - keys.KeyAt(bucket, 0) * buckets, buckets},
          strip.length);
      UpdateAllWindows(*this, hits_, writer_,
                       {keys.KeyAt(bucket, place), keys.KeyAt(bucket, place + rows - 1)}, rows);
    }
  }

  SCATTER_INLINE void BeginScan() {
    loader_.Start(parcels_);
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
  TileRecordLoader<int32_t> loader_;
  RowWriter<T, BucketRows<T>> writer_;
  Parcels parcels_ = {};
  Chunk fetched_ = {};
  bool done_ = false;
};

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const RowMergeTiling& tiling) {
  RowMerger<T>(operands, tiling).Run(operands);
}

}  // namespace ascend_scatter
