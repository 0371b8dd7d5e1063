// The second launch's feed: from each sorted chunk in turn, only the segment of a tile's bucket.
// A segment has a fixed cost, so a bucket's first tile leaves what it gathered in the core's spill
// area, where the others read it in one piece. A bucket too full for that has long segments anyway.
#pragma once

#include "../../buffers.h"
#include "../../contract/tiling.h"
#include "../../sync.h"
#include "../../tiles/tile.h"
#include "../../transfer.h"
#include "kernel_operator.h"

namespace ascend_scatter {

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
    spill_ = tile.lanes.workspace + buckets_.chunk_count * buckets_.block_bytes +
             AscendC::GetBlockIdx() * buckets_.spill_slots * (kWordBytes + buckets_.value_bytes);
    bucket_ = tile.window.first / int64_t{buckets_.bucket_length};
    next_chunk_ = 0;
    first_ = end_ = 0;
    replayed_ = 0;
    if (tile.number % tiles_.sweep_tiles == 0) {
      source_ = tiles_.sweep_tiles > 1 ? Source::kSegmentsToSpill : Source::kSegments;
      spilled_ = 0;
    } else if (source_ == Source::kSegmentsToSpill) {
      source_ = Source::kSpill;
    }
  }

  __aicore__ inline bool Done() const {
    if (source_ == Source::kSpill) return replayed_ == spilled_;
    return first_ == end_ && next_chunk_ == buckets_.lane_chunks;
  }

  __aicore__ inline Chunk Fetch() {
    indices_.Swap();
    updates_.Swap();
    // Survives (tiles_.sweep_tiles > 1 true): with no spill, the flag would only cost time.
    if (tiles_.sweep_tiles > 1) Order<HardEvent::MTE3_MTE2>();
    uint32_t used = source_ == Source::kSpill ? Replay() : GatherSegments();
    if (used == 0) {
      used = PlaceBlank();
    } else if (source_ == Source::kSegmentsToSpill) {
      Spill(used);
    }
    return {indices_.front(), updates_.front(), {1, used}, used, used * tiles_.updates.axis_pitch};
  }

 private:
  enum class Source : uint8_t { kSegments, kSegmentsToSpill, kSpill };

  // Each segment starts on a block, and the load pads the one before with indices of -1.
  __aicore__ inline uint32_t GatherSegments() {
    uint32_t used = 0;
    // Survives (chunk_length -1): both sides are whole blocks.
    while (used < tiles_.chunk_length && !Done()) {
      if (first_ == end_) NextSegment();
      // Survives (chunk_length -1): what is left over goes into the next chunk.
      const uint32_t count = Smaller(end_ - first_, tiles_.chunk_length - used);
      if (count == 0) continue;
      GM_ADDR block = blocks_ + (next_chunk_ - 1) * buckets_.block_bytes;
      LoadAt(used, block + first_ * kWordBytes,
             block + buckets_.chunk_length * kWordBytes + first_ * buckets_.value_bytes, count);
      first_ += count;
      used += RoundUpTo(count, kBlockWords);
    }
    return used;
  }

  // Values are read up to the last padding slot, so that all of them may be spilled.
  __aicore__ inline void LoadAt(uint32_t slot, GM_ADDR indices, GM_ADDR values,
                                uint32_t count) const {
    Load(indices_.front()[slot * kWordBytes], indices, OneBurst(count * kWordBytes));
    Load(updates_.front()[slot * buckets_.value_bytes], values,
         OneBurst(RoundUpTo(count, kBlockWords) * buckets_.value_bytes));
  }

  // Indices descend, so a bucket runs from the next bucket's bound up to its own.
  __aicore__ inline void NextSegment() {
    const auto row = static_cast<uint32_t>(next_chunk_ % buckets_.table_chunks);
    if (row == 0) {
      const int64_t table_offset =
          int64_t{buckets_.chunk_length} * (kWordBytes + buckets_.value_bytes) +
          bucket_ * kWordBytes;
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

  __aicore__ inline GM_ADDR SpilledIndices(int64_t slot) const {
    return spill_ + slot * kWordBytes;
  }
  __aicore__ inline GM_ADDR SpilledValues(int64_t slot) const {
    return SpilledIndices(buckets_.spill_slots) + slot * buckets_.value_bytes;
  }

  __aicore__ inline void Spill(uint32_t slots) {
    if (spilled_ + slots > buckets_.spill_slots) {
      source_ = Source::kSegments;
      return;
    }
    Order<HardEvent::MTE2_MTE3>();
    Store(SpilledIndices(spilled_), indices_.front(), OneBurst(slots * kWordBytes));
    Store(SpilledValues(spilled_), updates_.front(), OneBurst(slots * buckets_.value_bytes));
    spilled_ += slots;
  }

  __aicore__ inline uint32_t Replay() {
    // Survives (chunk_length -1): what is left over goes into the next chunk.
    const uint32_t slots = PieceLength(spilled_, replayed_, tiles_.chunk_length);
    if (slots != 0) LoadAt(0, SpilledIndices(replayed_), SpilledValues(replayed_), slots);
    replayed_ += slots;
    return slots;
  }

  // No instruction takes a count of 0, so an empty chunk holds one index that never lands. The
  // engine's set-up, or its work on the chunk before, ends in S_V and so hands it to pipe V.
  __aicore__ inline uint32_t PlaceBlank() const {
    Order<HardEvent::MTE3_S>();
    indices_.front().ReinterpretCast<int32_t>().SetValue(0, -1);
    return 1;
  }

  const ScatterTiles& tiles_;
  const ScatterBuckets& buckets_;
  DoubleBuffer indices_;
  DoubleBuffer updates_;
  Words bounds_;
  GM_ADDR blocks_ = nullptr;
  GM_ADDR spill_ = nullptr;
  Source source_ = Source::kSegments;
  int64_t bucket_ = 0;
  int64_t next_chunk_ = 0;
  uint32_t first_ = 0;
  uint32_t end_ = 0;
  int64_t spilled_ = 0;
  int64_t replayed_ = 0;
};

}  // namespace ascend_scatter
