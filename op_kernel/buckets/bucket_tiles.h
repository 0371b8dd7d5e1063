// The tiles of the second launch. Each holds some stripes of one bucket, side by side in UB.
#pragma once

#include "../contract/buckets.h"
#include "../primitives/buffers.h"
#include "../primitives/sync.h"
#include "../primitives/transfer.h"
#include "../tiles/tile.h"
#include "bucket_keys.h"
#include "kernel_operator.h"

namespace ascend_scatter {

struct BucketTile {
  int64_t number;
  int64_t group;
  int64_t bucket;
  bool starts_bucket;
  bool ends_bucket;
  Interval window;  // Of keys.
  GM_ADDR address;
  Bursts stripes;
  // The target may end within a stripe. That one then follows the others, with this many bytes.
  uint32_t tail_bytes;
};

// Deals buckets to the cores in turn. A core takes all the tiles of a bucket, one after another.
template <typename T>
class BucketSchedule {
 public:
  SCATTER_INLINE BucketSchedule(const Operands& operands, const ScatterTask& task,
                                const BucketTiles& tiles)
      : operands_(operands),
        task_(task),
        tiles_(tiles),
        stripe_slots_(1U << tiles.buckets.stripe_bits),
        group_slots_(int64_t{task.target_length} * tiles.buckets.axis_pitch),
        stripe_count_(PieceCount(group_slots_, stripe_slots_)),
        tiles_per_bucket_(
            PieceCount(PieceCount(stripe_count_, tiles.buckets.count), tiles.stripes_per_tile)) {}

  SCATTER_INLINE int64_t First() const { return AscendC::GetBlockIdx() * tiles_per_bucket_; }

  SCATTER_INLINE int64_t After(const BucketTile& tile) const {
    if (!tile.ends_bucket) return tile.number + 1;
    const int64_t job = tile.number / tiles_per_bucket_ + AscendC::GetBlockNum();
    return job < int64_t{tiles_.chunks.groups} * tiles_.buckets.count ? job * tiles_per_bucket_
                                                                      : kNoTile;
  }

  // Groups count faster than buckets, so that an index that is frequent in all lanes still spreads
  // over the cores.
  SCATTER_NOINLINE BucketTile At(int64_t number) const {
    constexpr int64_t kElementBytes = sizeof(T);
    const Buckets& buckets = tiles_.buckets;
    const BucketKeys keys(buckets);
    BucketTile tile = {};
    tile.number = number;
    tile.group = number / tiles_per_bucket_ % tiles_.chunks.groups;
    tile.bucket = number / tiles_per_bucket_ / tiles_.chunks.groups;
    const int64_t place = number % tiles_per_bucket_ * tiles_.stripes_per_tile;
    const int64_t first = keys.FirstStripe(tile.bucket) + place * buckets.count;
    const int64_t remaining = PieceCount(stripe_count_ - first, buckets.count);
    const uint32_t count = PieceLength(remaining, 0, tiles_.stripes_per_tile);
    tile.starts_bucket = place == 0;
    tile.ends_bucket = count == remaining;
    tile.window = {keys.KeyAt(tile.bucket, place), keys.KeyAt(tile.bucket, place + count) - 1};

    const LaneGroup group = GroupAt<T>(operands_, task_, buckets.lanes, tile.group);
    const int64_t step = (buckets.contiguous ? stripe_slots_ : task_.axis.input) * kElementBytes;
    const uint32_t length = buckets.contiguous ? stripe_slots_ : group.lanes;
    const uint32_t last_slots = PieceLength(
        group_slots_, (first + int64_t{count - 1} * buckets.count) * stripe_slots_, stripe_slots_);
    tile.address = group.operands.input + first * step;
    tile.tail_bytes = last_slots == stripe_slots_ ? 0 : last_slots * uint32_t{sizeof(T)};
    tile.stripes = {tile.tail_bytes == 0 ? count : count - 1, length * uint32_t{sizeof(T)},
                    step * buckets.count, stripe_slots_ * uint32_t{sizeof(T)}};
    return tile;
  }

 private:
  const Operands& operands_;
  const ScatterTask& task_;
  const BucketTiles& tiles_;
  uint32_t stripe_slots_;
  int64_t group_slots_;
  int64_t stripe_count_;
  int64_t tiles_per_bucket_;
};

// Moves a tile between `input` and UB.
struct StripeMover {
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
};

}  // namespace ascend_scatter
