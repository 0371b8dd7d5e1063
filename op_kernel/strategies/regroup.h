// If a chunk had one parcel for each of very many tiles, the parcels would be too short to load
// quickly. So the first launch makes fewer and larger buckets. This one merges each bucket's
// parcels into new chunks, and cuts those into the bucket's tiles.
#pragma once

#include "../buckets/bucket_tiles.h"
#include "../contract/strategies/regroup.h"
#include "../primitives/sync.h"
#include "../tiles/chunk_records.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// Values only move, so T is an integer of their size.
template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const BucketRegroupTiling& tiling) {
  const BucketTiles& tiles = tiling.tiles;
  const SortedChunks& chunks = tiles.chunks;
  GM_ADDR regrouped = operands.workspace + tiles.regrouped_offset;
  const TileLayouts layouts = RecordLayouts(tiling.buffers.loader);
  ChunkRecords<T, ChunkForm::kRecords> sorter(tiling.task, tiling.task.reduction, layouts,
                                              tiling.buffers.records);
  BucketLoader<T> loader(operands.workspace, tiling.first_chunks, tiling.buffers.loader);
  const ChunkWriter writer(regrouped, chunks, TilesPerBucket(tiling.task, tiles),
                           tiling.buffers.writer);
  const Words entry = Allocate<int32_t>(tiling.buffers.directory_entry);
  sorter.SetUp();
  for (int64_t job = AscendC::GetBlockIdx(); job < int64_t{chunks.groups} * tiles.buckets.count;
       job += AscendC::GetBlockNum()) {
    const int64_t group = job % chunks.groups;
    const int64_t bucket = job / chunks.groups;
    const Parcels parcels = BucketParcels(tiling.first_chunks, group, bucket);
    // The earlier buckets fill no more chunks than this, with the padding of all their parcels.
    const int64_t padding = bucket * parcels.chunk_count * (kBlockWords - 1);
    const int64_t first =
        group * chunks.per_group + (loader.CountEarlier(parcels) + padding) / chunks.slots + bucket;
    Order<HardEvent::MTE3_S>();
    writer.SetParcels(BucketKeys(tiles.buckets).KeyAt(bucket, 0),
                      tiles.stripes_per_tile << tiles.buckets.stripe_bits);
    loader.Start(parcels);
    Chunk chunk = loader.Fetch();
    int64_t number = first;
    for (bool last = false; !last; ++number) {
      last = loader.Done();
      Order<HardEvent::MTE2_V>();
      sorter.Merge(chunk);
      if (!last) chunk = loader.Fetch();
      const Records records = sorter.Reduce(false);
      writer.Write(number, records, sorter.Join(records));
    }
    entry.SetValue(0, static_cast<int32_t>(first));
    entry.SetValue(1, static_cast<int32_t>(number - first));
    Order<HardEvent::S_MTE3>();
    StoreWords(AfterChunks(regrouped, chunks) + job * kPairBytes, entry, 2);
  }
}

}  // namespace ascend_scatter
