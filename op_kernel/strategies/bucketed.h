// The two strategies that deal updates to cores by position. The first launch sorts each chunk and
// reduces its runs, so a frequent index leaves only one record per chunk. In the last, each
// tile applies its own records. `merged` merges and reduces them again. `bucketed` applies them
// one by one.
#pragma once

#include "../buckets/bucket_tiles.h"
#include "../buckets/chunk_sorter.h"
#include "../contract/strategies/bucketed.h"
#include "../tiles/pipeline.h"
#include "../tiles/scalar_updater.h"
#include "../tiles/sorting_updater.h"

namespace ascend_scatter {

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const BucketSortTiling& tiling) {
  SortChunks<T>(operands, tiling);
}

// The updater counts `update_pitch` slots from one record's value to the next.
template <typename T, typename Updater, typename Tiling>
SCATTER_INLINE void RunBuckets(const Operands& operands, const Tiling& tiling,
                               uint32_t update_pitch) {
  const TileLayouts layouts = RecordLayouts(tiling.buffers.loader, update_pitch);
  Updater updater(tiling.task, layouts, tiling.buffers.updater);
  TileRecordLoader<T> loader(operands.workspace, tiling.tiles, tiling.buffers.loader);
  RunTiles(BucketSchedule<T>{operands, tiling.task, tiling.tiles}, loader, updater,
           StripeMover{PositionMap::Of<T>(operands)}, tiling.buffers.tiles);
}

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const BucketApplyTiling& tiling) {
  RunBuckets<T, ScalarUpdater<T>>(operands, tiling,
                                  tiling.tiles.chunks.value_bytes / uint32_t{sizeof(T)});
}

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const BucketMergeTiling& tiling) {
  RunBuckets<T, SortingUpdater<T, ChunkForm::kRecords>>(operands, tiling, 1);
}

}  // namespace ascend_scatter
