// Loads a tile's indices and updates from the operands, one chunk at a time.
#pragma once

#include "../contract/tiles.h"
#include "../primitives/buffers.h"
#include "../primitives/indices.h"
#include "../primitives/layout.h"
#include "../primitives/sync.h"
#include "../primitives/transfer.h"
#include "kernel_operator.h"
#include "tile.h"

namespace ascend_scatter {

template <typename T>
class ChunkLoader {
 public:
  SCATTER_INLINE ChunkLoader(const ScatterTask& task, const IndexChunk& index_chunk,
                             const UbLayout& update_layout, const ChunkLoaderBuffers& buffers)
      : task_(task),
        index_chunk_(index_chunk),
        update_layout_(update_layout),
        indices_(buffers.indices),
        updates_(buffers.updates) {
    if (task_.scalar_updates) PlaceScalar();
  }

  SCATTER_INLINE void Start(const Tile& tile) { StartAt(tile.group, 0); }

  SCATTER_INLINE void StartAt(const LaneGroup& group, int64_t position) {
    group_ = group;
    position_ = position;
  }

  SCATTER_INLINE bool Done() const { return position_ == task_.update_count; }

  // Starts loading the next chunk, into the buffers of the chunk before last.
  SCATTER_NOINLINE Chunk Fetch() {
    constexpr int64_t kElementBytes = sizeof(T);
    const Piece size = {group_.lanes,
                        PieceLength(task_.update_count, position_, index_chunk_.length)};
    const Bursts updates = BurstsOf(update_layout_, size, InnerAxis(task_).strides.updates,
                                    task_.axis.updates, sizeof(T));
    indices_.Swap();
    updates_.Swap();
    const uint32_t index_slots =
        LoadIndices(indices_.front(),
                    group_.operands.indices + position_ * task_.axis.indices * task_.index_bytes,
                    index_chunk_, task_, size);
    if (!task_.scalar_updates) {
      Load(updates_.front(),
           group_.operands.updates + position_ * task_.axis.updates * kElementBytes, updates);
    }
    position_ += size.positions;
    return {indices_.front(),
            updates_.front(),
            size,
            index_slots,
            static_cast<uint32_t>(UbSpanBytes(updates) / sizeof(T)),
            {},
            static_cast<int32_t>(position_ - size.positions)};
  }

 private:
  // A scalar is written once, as the only update of both buffers.
  SCATTER_INLINE void PlaceScalar() const {
    updates_.front().template ReinterpretCast<uint64_t>().SetValue(0, ScalarBits<T>(task_));
    updates_.back().template ReinterpretCast<uint64_t>().SetValue(0, ScalarBits<T>(task_));
    Order<HardEvent::S_V>();
  }

  const ScatterTask& task_;
  const IndexChunk& index_chunk_;
  const UbLayout& update_layout_;
  DoubleBuffer indices_;
  DoubleBuffer updates_;
  LaneGroup group_ = {};
  int64_t position_ = 0;
};

}  // namespace ascend_scatter
