// The bucketed strategy, for lanes of many tiles. A bucket is a range of neighbouring tiles. The
// first launch groups the updates by bucket, so that a tile need not scan all of its lane's
// indices.
#pragma once

#include "../buckets/bucket_loader.h"
#include "../buckets/chunk_sorter.h"
#include "../contract/strategies/bucketed.h"
#include "../tiles/pipeline.h"
#include "../tiles/scalar_updater.h"

namespace ascend_scatter {

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const BucketSortTiling& tiling) {
  ChunkSorter<T>(tiling).Run(operands);
}

// Deals buckets to the cores in turn. A core takes all the tiles of a bucket, one after another.
template <typename T>
struct BucketSchedule {
  const Operands& operands;
  const BucketApplyTiling& tiling;

  SCATTER_INLINE int64_t TilesPerBucket() const {
    return tiling.chunks.bucket_length / tiling.tile_length;
  }
  SCATTER_INLINE int64_t First() const { return AscendC::GetBlockIdx() * TilesPerBucket(); }

  SCATTER_INLINE int64_t After(const Tile& tile) const {
    if ((tile.number + 1) % TilesPerBucket() != 0 &&
        tile.window.last + 1 < tiling.task.target_length) {
      return tile.number + 1;
    }
    const int64_t bucket = tile.number / TilesPerBucket() + AscendC::GetBlockNum();
    return bucket < tiling.chunks.lane_count * tiling.chunks.bucket_count
               ? bucket * TilesPerBucket()
               : kNoTile;
  }

  // Lanes count faster than buckets, so that an index that is frequent in all lanes still spreads
  // over the cores.
  SCATTER_NOINLINE Tile At(int64_t number) const {
    const int64_t bucket = number / TilesPerBucket();
    const int64_t window =
        bucket / tiling.chunks.lane_count * TilesPerBucket() + number % TilesPerBucket();
    return MakeTile<T>(operands, tiling.task, number, bucket % tiling.chunks.lane_count, 1,
                       window * tiling.tile_length, tiling.tile_length);
  }
};

// A tile and its indices are one lane each. Each update starts a word of its own.
template <typename T>
SCATTER_INLINE TileLayouts BucketLayouts(const BucketApplyTiling& tiling) {
  const auto slots = static_cast<uint16_t>(WordsIn(tiling.buffers.loader.indices.first));
  const UbLayout one_lane = {0, true, true, true, false};
  const UbLayout updates = {tiling.chunks.value_bytes / uint32_t{sizeof(T)}, false, false, true,
                            false};
  return {one_lane, {one_lane, slots, slots}, updates};
}

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const BucketApplyTiling& tiling) {
  const TileLayouts layouts = BucketLayouts<T>(tiling);
  ScalarUpdater<T> updater(tiling.task, layouts, tiling.buffers.updater);
  BucketLoader<T> loader(tiling);
  InPlaceTargets<T> targets(tiling.task, layouts.targets, tiling.buffers.tiles);
  RunTiles(BucketSchedule<T>{operands, tiling}, loader, updater, targets);
}

}  // namespace ascend_scatter
