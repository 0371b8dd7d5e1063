// Loads the updates of a tile's bucket from the workspace. Every sorted chunk has one segment of
// them. Each segment has a fixed cost, so a bucket's first tile saves what it loaded to the core's
// spill area, and the bucket's other tiles read that in one piece. If the spill area overflows, the
// segments are long, and every tile reads them.
#pragma once

#include "../contract/strategies/bucketed.h"
#include "../primitives/buffers.h"
#include "../primitives/sync.h"
#include "../primitives/transfer.h"
#include "../tiles/tile.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T>
class BucketLoader {
 public:
  SCATTER_INLINE explicit BucketLoader(const BucketApplyTiling& tiling)
      : tiling_(tiling),
        chunks_(tiling.chunks),
        slots_(WordsIn(tiling.buffers.loader.indices.first)),
        spills_(tiling.tile_length != chunks_.bucket_length),
        indices_(tiling.buffers.loader.indices),
        updates_(tiling.buffers.loader.updates),
        bounds_(Allocate<int32_t>(tiling.buffers.loader.bounds)) {}

  SCATTER_INLINE void Start(const Tile& tile) {
    const int64_t lane_bytes = int64_t{chunks_.chunks_per_lane} * chunks_.chunk_bytes;
    lane_chunks_ = tile.operands.workspace + tile.first_lane * lane_bytes;
    spill_ = tile.operands.workspace + chunks_.lane_count * lane_bytes +
             AscendC::GetBlockIdx() * tiling_.spill_slots * (kWordBytes + chunks_.value_bytes);
    bucket_ = tile.window.first / int64_t{chunks_.bucket_length};
    next_chunk_ = 0;
    first_ = end_ = 0;
    replayed_ = 0;
    if (tile.window.first == bucket_ * chunks_.bucket_length) {
      source_ = spills_ ? Source::kSegmentsToSpill : Source::kSegments;
      spilled_ = 0;
    } else if (source_ == Source::kSegmentsToSpill) {
      source_ = Source::kSpill;
    }
  }

  SCATTER_INLINE bool Done() const {
    if (source_ == Source::kSpill) return replayed_ == spilled_;
    return first_ == end_ && next_chunk_ == chunks_.chunks_per_lane;
  }

  SCATTER_NOINLINE Chunk Fetch() {
    indices_.Swap();
    updates_.Swap();
    if (spills_) Order<HardEvent::MTE3_MTE2>();
    uint32_t used = source_ == Source::kSpill ? Replay() : GatherSegments();
    if (used == 0) {
      used = PlaceBadIndex();
    } else if (source_ == Source::kSegmentsToSpill) {
      Spill(used);
    }
    return {indices_.front(),
            updates_.front(),
            {1, used},
            used,
            used * chunks_.value_bytes / uint32_t{sizeof(T)}};
  }

 private:
  enum class Source : uint8_t { kSegments, kSegmentsToSpill, kSpill };

  // Each segment starts on a block, and each load pads its last block with indices of -1.
  SCATTER_INLINE uint32_t GatherSegments() {
    uint32_t used = 0;
    while (used < slots_ && !Done()) {
      if (first_ == end_) NextSegment();
      const uint32_t count = Smaller(end_ - first_, slots_ - used);
      if (count == 0) continue;
      GM_ADDR chunk = lane_chunks_ + (next_chunk_ - 1) * chunks_.chunk_bytes;
      LoadAt(used, chunk + first_ * kWordBytes,
             chunk + chunks_.chunk_length * kWordBytes + first_ * chunks_.value_bytes, count);
      first_ += count;
      used += RoundUpTo(count, kBlockWords);
    }
    return used;
  }

  // Values are read up to the last padding slot, so that all of them may be spilled.
  SCATTER_INLINE void LoadAt(uint32_t slot, GM_ADDR indices, GM_ADDR values, uint32_t count) const {
    Load(indices_.front()[slot * kWordBytes], indices, count * kWordBytes);
    Load(updates_.front()[slot * chunks_.value_bytes], values,
         RoundUpTo(count, kBlockWords) * chunks_.value_bytes);
  }

  // Indices descend, so a bucket's segment runs from the next bucket's bound up to its own bound.
  SCATTER_INLINE void NextSegment() {
    const uint32_t chunks_per_load = tiling_.buffers.loader.bounds.blocks;
    const auto row = static_cast<uint32_t>(next_chunk_ % chunks_per_load);
    if (row == 0) {
      const int64_t bounds_offset =
          int64_t{chunks_.chunk_length} * (kWordBytes + chunks_.value_bytes) + bucket_ * kWordBytes;
      Order<HardEvent::S_MTE2>();
      Load(bounds_.template ReinterpretCast<uint8_t>(),
           lane_chunks_ + next_chunk_ * chunks_.chunk_bytes + bounds_offset,
           {PieceLength(chunks_.chunks_per_lane, next_chunk_, chunks_per_load), 2 * kWordBytes,
            chunks_.chunk_bytes, kBlockBytes});
      Order<HardEvent::MTE2_S>();
    }
    end_ = static_cast<uint32_t>(bounds_.GetValue(row * kBlockWords));
    first_ = static_cast<uint32_t>(bounds_.GetValue(row * kBlockWords + 1));
    ++next_chunk_;
  }

  SCATTER_INLINE GM_ADDR SpilledIndices(int64_t slot) const { return spill_ + slot * kWordBytes; }
  SCATTER_INLINE GM_ADDR SpilledValues(int64_t slot) const {
    return SpilledIndices(tiling_.spill_slots) + slot * chunks_.value_bytes;
  }

  SCATTER_INLINE void Spill(uint32_t slots) {
    if (spilled_ + slots > tiling_.spill_slots) {
      source_ = Source::kSegments;
      return;
    }
    Order<HardEvent::MTE2_MTE3>();
    Store(SpilledIndices(spilled_), indices_.front(), slots * kWordBytes);
    Store(SpilledValues(spilled_), updates_.front(), slots * chunks_.value_bytes);
    spilled_ += slots;
  }

  SCATTER_INLINE uint32_t Replay() {
    const uint32_t slots = PieceLength(spilled_, replayed_, slots_);
    if (slots != 0) LoadAt(0, SpilledIndices(replayed_), SpilledValues(replayed_), slots);
    replayed_ += slots;
    return slots;
  }

  // No instruction takes a count of 0, so an empty chunk holds one index that never lands. Pipe V
  // may read it, because the updater's set-up and its work on each chunk both end with S_V.
  SCATTER_INLINE uint32_t PlaceBadIndex() const {
    Order<HardEvent::MTE3_S>();
    indices_.front().template ReinterpretCast<int32_t>().SetValue(0, -1);
    return 1;
  }

  const BucketApplyTiling& tiling_;
  const SortedChunks& chunks_;
  uint32_t slots_;
  bool spills_;
  DoubleBuffer indices_;
  DoubleBuffer updates_;
  Words bounds_;
  GM_ADDR lane_chunks_ = nullptr;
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
