// The strategy that deals row updates to cores by position. After the first launch, a frequent row
// has only a few records in each chunk. In the last, a job is one strip of columns of a tile, which
// is some rows of one bucket. Its core reads their records, sorts them by row, and reads and
// writes each row by DMA.
#pragma once

#include "../buckets/bucket_keys.h"
#include "../buckets/bucket_tiles.h"
#include "../contract/strategies/merged_rows.h"
#include "../rows/hit_list.h"
#include "../rows/row_writer.h"
#include "../rows/strips.h"
#include "../rows/totals.h"
#include "../rows/windows.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T>
class RowMerger {
 public:
  SCATTER_INLINE RowMerger(const Operands& operands, const RowMergeTiling& tiling)
      : tiling_(tiling),
        inverse_(InverseOf(BucketKeys(tiling.tiles.buckets).Multiplier())),
        hits_(tiling.buffers.hits),
        loader_(operands.workspace, tiling.tiles, tiling.buffers.loader),
        writer_(operands, tiling.task, tiling.batch, tiling.buffers.writer) {}

  // Strips count faster than buckets, so that a frequent row still spreads over the cores.
  SCATTER_INLINE void Run(const Operands& operands) {
    const ScatterTask& task = tiling_.task;
    const BucketTiles& tiles = tiling_.tiles;
    const RowBatchLayout& batch = tiling_.batch;
    const int64_t buckets = tiles.buckets.count;
    const int64_t strips = tiles.chunks.groups * StripsPerRow(task, batch);
    const int64_t jobs = strips * buckets * TilesPerBucket(task, tiles);
    GM_ADDR totals = operands.workspace + tiling_.totals_offset;
    hits_.SetUp();
    for (int64_t job = AscendC::GetBlockIdx(); job < jobs; job += AscendC::GetBlockNum()) {
      const Strip strip = StripAt<T>(operands, task, batch, job % strips);
      parcels_ = loader_.Find(strip.group, job / strips % buckets, job / strips / buckets);
      writer_.BeginStrip({strip, UpdateRows<T>(task, batch, strip),
                          TargetRows<T>(task, batch, strip, operands),
                          TotalRows<T>(task, batch, strip, totals, tiles.chunks.groups)});
      UpdateAllWindows(*this, hits_, writer_, {0, task.target_length - 1}, task.target_length);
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
    const Words rows = chunk.indices.ReinterpretCast<int32_t>();
    if (chunk.index_slots != 0) KeysToRows(rows, chunk.index_slots);
    const Words values = chunk.updates.ReinterpretCast<int32_t>();
    return {rows, values, chunk.index_slots, 0, nullptr, values, true};
  }

 private:
  // Undoes the hash, in place. Padding of -1 becomes a negative row.
  SCATTER_INLINE void KeysToRows(const Words& keys, uint32_t count) const {
    const Words& signs = hits_.scratch().first;
    const uint32_t unused_bits = 32U - tiling_.tiles.buckets.key_bits;
    // Every key is below -2. So this is odd only for padding, and then becomes a sign bit.
    AscendC::Maxs(signs, keys, -2, Signed(count));
    VectorBarrier();
    AscendC::Muls(signs, signs, int32_t{INT32_MIN}, Signed(count));
    Offset(keys, keys, -kFirstKey, count);
    Scale(keys, keys, inverse_ << unused_bits, count);
    ShiftDown(keys, keys, unused_bits, count);
    AddWords(keys, keys, signs, count);
  }

  SCATTER_INLINE void Fetch() {
    Order<HardEvent::V_MTE2>();
    fetched_ = loader_.Fetch();
  }

  const RowMergeTiling& tiling_;
  uint32_t inverse_;
  HitList hits_;
  TileRecordLoader<int32_t> loader_;
  RowWriter<T, Totals::kRead> writer_;
  Parcels parcels_ = {};
  Chunk fetched_ = {};
  bool done_ = false;
};

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const RowMergeTiling& tiling) {
  RowMerger<T>(operands, tiling).Run(operands);
}

}  // namespace ascend_scatter
