// The second launch's feed: from each sorted chunk in turn, only the segment of a tile's bucket.
#pragma once

#include "../../buffers.h"
#include "../../contract/tiling.h"
#include "../../sync.h"
#include "../../tiles/tile.h"
#include "../../transfer.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T>
class SegmentFeed {
 public:
  __aicore__ inline explicit SegmentFeed(const ScatterTiling& tiling)
      : tiles_(tiling.tiles),
        buckets_(tiling.buckets),
        indices_(tiles_.indices.bytes),
        updates_(tiles_.updates.bytes),
        bounds_(Allocate<int32_t>(buckets_.table_chunks * kBlockBytes)) {}

  __aicore__ inline void Start(const Tile& tile) {
    blocks_ = tile.lanes.workspace + tile.group * buckets_.lane_chunks * buckets_.block_bytes;
    bucket_ = tile.window.first / int64_t{tiles_.tile_length};
    next_chunk_ = 0;
    first_ = end_ = 0;
  }

  __aicore__ inline bool Done() const {
    return first_ == end_ && next_chunk_ == buckets_.lane_chunks;
  }

  // Each segment starts on a block, and the load pads the one before with indices of -1.
  __aicore__ inline Chunk Fetch() {
    indices_.Swap();
    updates_.Swap();
    uint32_t used = 0;
    while (used < tiles_.chunk_length && !Done()) {
      if (first_ == end_) NextSegment();
      const uint32_t count = Smaller(end_ - first_, tiles_.chunk_length - used);
      if (count == 0) continue;
      GM_ADDR source = blocks_ + (next_chunk_ - 1) * buckets_.block_bytes + first_ * kWordBytes;
      const Bursts bursts = OneBurst(count * kWordBytes);
      Load(indices_.front()[used * kWordBytes], source, bursts);
      Load(updates_.front()[used * kWordBytes], source + buckets_.chunk_length * kWordBytes,
           bursts);
      first_ += count;
      used += RoundUpTo(count, kBlockWords);
    }
    if (used == 0) used = PlaceBlank();
    return {indices_.front(), updates_.front(), {1, used}, used, used * tiles_.updates.axis_pitch};
  }

 private:
  // Indices descend, so a bucket runs from the next bucket's bound up to its own.
  __aicore__ inline void NextSegment() {
    const auto row = static_cast<uint32_t>(next_chunk_ % buckets_.table_chunks);
    if (row == 0) {
      const int64_t table_offset = (2 * int64_t{buckets_.chunk_length} + bucket_) * kWordBytes;
      Order<HardEvent::S_MTE2>();
      Load(bounds_.ReinterpretCast<uint8_t>(),
           blocks_ + next_chunk_ * buckets_.block_bytes + table_offset,
           {PieceLength(buckets_.lane_chunks, next_chunk_, buckets_.table_chunks), 2 * kWordBytes,
            buckets_.block_bytes, kBlockBytes});
      Order<HardEvent::MTE2_S>();
    }
    end_ = static_cast<uint32_t>(bounds_.GetValue(row * kBlockWords));
    first_ = static_cast<uint32_t>(bounds_.GetValue(row * kBlockWords + 1));
    ++next_chunk_;
  }

  // No instruction takes a count of 0, so an empty chunk holds one index that never lands.
  __aicore__ inline uint32_t PlaceBlank() const {
    indices_.front().template ReinterpretCast<int32_t>().SetValue(0, -1);
    Order<HardEvent::S_V>();
    return 1;
  }

  const ScatterTiles& tiles_;
  const ScatterBuckets& buckets_;
  DoubleBuffer indices_;
  DoubleBuffer updates_;
  Words bounds_;
  GM_ADDR blocks_ = nullptr;
  int64_t bucket_ = 0;
  int64_t next_chunk_ = 0;
  uint32_t first_ = 0;
  uint32_t end_ = 0;
};

}  // namespace ascend_scatter
