// The strategy that deals the updates of elements to cores by position. The first launch sorts each
// chunk and reduces its runs, so a frequent index leaves only one record per chunk. In the last,
// each tile merges its own records, reduces them again and applies them.
#pragma once

#include "../buckets/bucket_tiles.h"
#include "../buckets/chunk_sorter.h"
#include "../contract/strategies/merged.h"
#include "../tiles/pipeline.h"
#include "../tiles/sorting_updater.h"

namespace ascend_scatter {

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const BucketSortTiling& tiling) {
  SortChunks<T>(operands, tiling);
}

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const BucketMergeTiling& tiling) {
  const TileLayouts layouts = RecordLayouts(tiling.buffers.loader);
  SortingUpdater<T, ChunkForm::kRecords> updater(tiling.task, layouts, tiling.buffers.updater);
  TileRecordLoader<T> loader(operands.workspace, tiling.tiles, tiling.buffers.loader);
  RunTiles(BucketSchedule<T>{operands, tiling.task, tiling.tiles}, loader, updater,
           StripeMover{PositionMap::Of<T>(operands)}, tiling.buffers.tiles);
}

}  // namespace ascend_scatter
