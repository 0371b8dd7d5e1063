// Loads the records of a tile's bucket from the workspace. Every sorted chunk has one segment of
// them. Each segment has a fixed cost, so a bucket's first tile saves what it loaded to the core's
// spill, and the bucket's other tiles read that in one piece. If the spill overflows, the segments
// are long, and every tile reads them.
#pragma once

#include "../contract/buckets.h"
#include "../primitives/buffers.h"
#include "../primitives/sync.h"
#include "../primitives/transfer.h"
#include "../tiles/tile.h"
#include "bucket_tiles.h"
#include "kernel_operator.h"
#include "sorted_chunks.h"

namespace ascend_scatter {

template <typename T>
class BucketLoader {
 public:
  SCATTER_INLINE BucketLoader(GM_ADDR workspace, const SortedChunks& chunks, uint32_t spill_slots,
                              const BucketLoaderBuffers& buffers)
      : value_bytes_(chunks.value_bytes),
        slots_(WordsIn(buffers.keys.first)),
        spill_slots_(spill_slots),
        spill_(AfterChunks(workspace, chunks) +
               AscendC::GetBlockIdx() * spill_slots_ * (kWordBytes + value_bytes_)),
        keys_(buffers.keys),
        values_(buffers.values),
        segments_(workspace, chunks, buffers.bounds) {}

  SCATTER_INLINE void Start(const BucketTile& tile) {
    segments_.Start(tile.group, tile.bucket);
    replayed_ = 0;
    if (tile.starts_bucket) {
      source_ = tile.ends_bucket ? Source::kSegments : Source::kSegmentsToSpill;
      spilled_ = 0;
    } else if (source_ == Source::kSegmentsToSpill) {
      source_ = Source::kSpill;
    }
  }

  SCATTER_INLINE bool Done() const {
    return source_ == Source::kSpill ? replayed_ == spilled_ : segments_.Done();
  }

  // The chunk may be empty.
  SCATTER_NOINLINE Chunk Fetch() {
    keys_.Swap();
    values_.Swap();
    if (spill_slots_ != 0) Order<HardEvent::MTE3_MTE2>();
    const uint32_t used = source_ == Source::kSpill ? Replay() : GatherSegments();
    if (used != 0 && source_ == Source::kSegmentsToSpill) Spill(used);
    return {
        keys_.front(), values_.front(), {1, used}, used, used * value_bytes_ / uint32_t{sizeof(T)}};
  }

 private:
  enum class Source : uint8_t { kSegments, kSegmentsToSpill, kSpill };

  // Each segment starts on a block, and each load pads its last block with keys of -1.
  SCATTER_INLINE uint32_t GatherSegments() {
    uint32_t used = 0;
    while (used < slots_ && !segments_.Done()) used += LoadAt(used, segments_.Next(slots_ - used));
    return used;
  }

  // Returns the slots that it fills. Values are read up to the last padding slot, so that all of
  // them may be spilled.
  SCATTER_INLINE uint32_t LoadAt(uint32_t slot, const Segment& segment) const {
    if (segment.count == 0) return 0;
    const uint32_t slots = RoundUpTo(segment.count, kBlockWords);
    Load(keys_.front()[slot * kWordBytes], segment.keys, segment.count * kWordBytes);
    Load(values_.front()[slot * value_bytes_], segment.values, slots * value_bytes_);
    return slots;
  }

  SCATTER_INLINE Segment SpillAt(int64_t slot, uint32_t count) const {
    return {spill_ + slot * kWordBytes, spill_ + spill_slots_ * kWordBytes + slot * value_bytes_,
            count};
  }

  SCATTER_INLINE void Spill(uint32_t slots) {
    if (spilled_ + slots > spill_slots_) {
      source_ = Source::kSegments;
      return;
    }
    const Segment room = SpillAt(spilled_, slots);
    Order<HardEvent::MTE2_MTE3>();
    Store(room.keys, keys_.front(), slots * kWordBytes);
    Store(room.values, values_.front(), slots * value_bytes_);
    spilled_ += slots;
  }

  SCATTER_INLINE uint32_t Replay() {
    const uint32_t slots = LoadAt(0, SpillAt(replayed_, PieceLength(spilled_, replayed_, slots_)));
    replayed_ += slots;
    return slots;
  }

  uint32_t value_bytes_;
  uint32_t slots_;
  int64_t spill_slots_;
  GM_ADDR spill_;
  DoubleBuffer keys_;
  DoubleBuffer values_;
  SegmentReader segments_;
  Source source_ = Source::kSegments;
  int64_t spilled_ = 0;
  int64_t replayed_ = 0;
};

}  // namespace ascend_scatter
