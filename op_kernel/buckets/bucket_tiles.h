// The tiles of the last launch. Each holds some stripes of one bucket, side by side in UB.
#pragma once

#include "../contract/buckets.h"
#include "../numerics/positions.h"
#include "../primitives/buffers.h"
#include "../primitives/sync.h"
#include "../primitives/transfer.h"
#include "../tiles/tile.h"
#include "bucket_keys.h"
#include "bucket_loader.h"
#include "kernel_operator.h"

namespace ascend_scatter {

struct BucketTile {
  int64_t group;
  int64_t bucket;
  int64_t number;   // Within the bucket.
  Interval window;  // Of keys.
  GM_ADDR address;
  Bursts stripes;
  // The target may end within a stripe. That one then follows the others, with this many bytes.
  uint32_t tail_bytes;
};

SCATTER_INLINE int64_t StripesPerGroup(const ScatterTask& task, const Buckets& buckets) {
  if (buckets.hashed) return int64_t{1} << (buckets.key_bits - buckets.stripe_bits);
  return PieceCount(int64_t{task.target_length} * buckets.axis_pitch, 1U << buckets.stripe_bits);
}

// Of the largest bucket.
SCATTER_INLINE uint32_t TilesPerBucket(const ScatterTask& task, const BucketTiles& tiles) {
  const int64_t stripes = PieceCount(StripesPerGroup(task, tiles.buckets), tiles.buckets.count);
  return static_cast<uint32_t>(PieceCount(stripes, tiles.stripes_per_tile));
}

template <typename T>
struct BucketSchedule {
  const Operands& operands;
  const ScatterTask& task;
  const BucketTiles& tiles;

  SCATTER_INLINE int64_t Count() const {
    return int64_t{tiles.chunks.groups} * tiles.buckets.count * TilesPerBucket(task, tiles);
  }

  // Groups count fastest and then buckets, so that a frequent range of indices spreads over the
  // cores.
  SCATTER_NOINLINE BucketTile At(int64_t job) const {
    constexpr int64_t kElementBytes = sizeof(T);
    const Buckets& buckets = tiles.buckets;
    const uint32_t stripe_slots = 1U << buckets.stripe_bits;
    const int64_t group_slots = int64_t{task.target_length} * buckets.axis_pitch;
    const BucketKeys keys(buckets);
    BucketTile tile = {};
    tile.group = job % tiles.chunks.groups;
    tile.bucket = job / tiles.chunks.groups % buckets.count;
    tile.number = job / tiles.chunks.groups / buckets.count;
    const int64_t place = tile.number * tiles.stripes_per_tile;
    const int64_t first = keys.FirstStripe(tile.bucket) + place * buckets.count;
    const int64_t remaining = PieceCount(StripesPerGroup(task, buckets) - first, buckets.count);
    const uint32_t count = PieceLength(remaining, 0, tiles.stripes_per_tile);
    tile.window = {keys.KeyAt(tile.bucket, place), keys.KeyAt(tile.bucket, place + count) - 1};

    const LaneGroup group = GroupAt<T>(operands, task, buckets.lanes, tile.group);
    const int64_t step = (buckets.contiguous ? stripe_slots : task.axis.input) * kElementBytes;
    const uint32_t length = buckets.contiguous ? stripe_slots : group.lanes;
    const uint32_t last_slots = PieceLength(
        group_slots, (first + int64_t{count - 1} * buckets.count) * stripe_slots, stripe_slots);
    tile.address = group.operands.input + first * step;
    tile.tail_bytes = last_slots == stripe_slots ? 0 : last_slots * uint32_t{sizeof(T)};
    tile.stripes = {tile.tail_bytes == 0 ? count : count - 1, length * uint32_t{sizeof(T)},
                    step * buckets.count, stripe_slots * uint32_t{sizeof(T)}};
    return tile;
  }
};

// Loads the records of one tile at a time.
template <typename T>
class TileRecordLoader : public BucketLoader<T> {
 public:
  SCATTER_INLINE TileRecordLoader(GM_ADDR workspace, const BucketTiles& tiles,
                                  const BucketLoaderBuffers& buffers)
      : BucketLoader<T>(workspace + tiles.regrouped_offset, tiles.chunks, buffers), tiles_(tiles) {}

  SCATTER_INLINE Parcels Find(int64_t group, int64_t bucket, int64_t tile) const {
    return tiles_.regrouped_offset == 0 ? BucketParcels(tiles_.chunks, group, bucket)
                                        : this->LookUp(bucket * tiles_.chunks.groups + group, tile);
  }

  using ParcelReader::Start;
  SCATTER_INLINE void Start(const BucketTile& tile) {
    Start(Find(tile.group, tile.bucket, tile.number));
  }

 private:
  const BucketTiles& tiles_;
};

// Moves a tile between `input` and UB.
struct StripeMover {
  PositionMap map;

  SCATTER_INLINE uint32_t Slots(const BucketTile& tile) const {
    return static_cast<uint32_t>(tile.window.last - tile.window.first) + 1;
  }

  SCATTER_INLINE void LoadTile(const Bytes& buffer, const BucketTile& tile) const {
    const Bursts& stripes = tile.stripes;
    Load(buffer, tile.address, stripes);
    if (tile.tail_bytes == 0) return;
    Load(buffer[stripes.count * stripes.ub_pitch], tile.address + stripes.count * stripes.gm_pitch,
         tile.tail_bytes);
  }

  SCATTER_INLINE void StoreTile(const Bytes& buffer, const BucketTile& tile) const {
    const Bursts& stripes = tile.stripes;
    Store(tile.address, buffer, stripes);
    if (tile.tail_bytes == 0) return;
    Store(tile.address + stripes.count * stripes.gm_pitch, buffer[stripes.count * stripes.ub_pitch],
          tile.tail_bytes);
  }

  SCATTER_INLINE void StorePositions(const Bytes& buffer, BucketTile tile) const {
    tile.address = map.At(tile.address);
    tile.stripes = map.Scaled(tile.stripes);
    tile.tail_bytes *= map.scale;
    StoreTile(buffer, tile);
  }
};

}  // namespace ascend_scatter
