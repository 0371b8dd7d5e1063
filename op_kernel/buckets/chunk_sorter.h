// Deals chunks of updates to the cores by position. Each chunk is sorted by bucket and target, its
// runs are reduced, and its records go to the workspace.
#pragma once

#include "../contract/strategies/merged.h"
#include "../primitives/sync.h"
#include "../tiles/chunk_loader.h"
#include "../tiles/chunk_records.h"
#include "bucket_keys.h"
#include "kernel_operator.h"
#include "sorted_chunks.h"

namespace ascend_scatter {

template <typename T>
SCATTER_INLINE void SortChunks(const Operands& operands, const BucketSortTiling& tiling) {
  const ScatterTask& task = tiling.task;
  const SortedChunks& chunks = tiling.chunks;
  const BucketKeys keys(tiling.buckets);
  const TileLayouts layouts = {keys.TargetLayout(), tiling.indices, tiling.updates};
  ChunkRecords<T, ChunkForm::kOperands> sorter(task, task.reduction, layouts,
                                               tiling.buffers.records);
  ChunkLoader<T> loader(task, tiling.indices, tiling.updates, tiling.buffers.loader);
  const ChunkWriter writer(operands.workspace, chunks, tiling.buckets.count, tiling.buffers.writer);
  const int64_t chunk_count = int64_t{chunks.groups} * chunks.per_group;
  const int64_t cores = AscendC::GetBlockNum();
  // Each round loads one chunk while the one before it is sorted.
  for (int64_t next = AscendC::GetBlockIdx(); next < chunk_count + cores; next += cores) {
    Chunk chunk = {};
    if (next < chunk_count) {
      loader.StartAt(GroupAt<T>(operands, task, tiling.buckets.lanes, next / chunks.per_group),
                     next % chunks.per_group * tiling.indices.length);
      chunk = loader.Fetch();
    }
    if (next < cores) {
      sorter.SetUp();
      writer.SetParcels(kFirstKey, keys.KeysPerBucket());
    } else {
      const Records records = sorter.Reduce(true);
      writer.Write(next - cores, records, sorter.Join(records));
    }
    Order<HardEvent::MTE2_V>();
    sorter.Sort(chunk, {0, task.target_length - 1}, keys);
  }
}

}  // namespace ascend_scatter
