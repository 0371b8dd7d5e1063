// Feeds a tile all of its lanes' indices and updates, straight from the operands.
#pragma once

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../sync.h"
#include "../transfer.h"
#include "kernel_operator.h"
#include "tile.h"

namespace ascend_scatter {

template <typename T>
class DenseFeed {
 public:
  __aicore__ inline explicit DenseFeed(const ScatterTiling& tiling)
      : task_(tiling.task),
        tiles_(tiling.tiles),
        indices_(tiles_.indices.bytes),
        updates_(tiles_.updates.bytes) {
    if (task_.scalar_updates) PlaceScalar();
  }

  __aicore__ inline void Start(const Tile& tile) {
    tile_ = tile;
    position_ = tile.start;
  }

  __aicore__ inline bool Done() const { return position_ == tile_.end; }

  // Starts loading the next chunk, into the buffers of the chunk before last.
  __aicore__ inline Chunk Fetch() {
    constexpr int64_t kElementBytes = sizeof(T);
    const ScatterStrides& lane = task_.inner.strides;
    const ScatterStrides& axis = task_.axis.strides;
    const Box box = {tile_.box.lanes, PieceLength(tile_.end, position_, tiles_.chunk_length)};
    const Bursts updates = PanelBursts(tiles_.updates, box, lane.updates, axis.updates, sizeof(T));
    indices_.Swap();
    updates_.Swap();
    const uint32_t index_slots =
        LoadIndices(indices_.front(), tiles_.indices, task_, box,
                    tile_.lanes.indices + position_ * axis.indices * task_.index_bytes);
    if (!task_.scalar_updates) {
      Load(updates_.front(), tile_.lanes.updates + position_ * axis.updates * kElementBytes,
           updates);
    }
    position_ += box.positions;
    return {indices_.front(), updates_.front(), box, index_slots,
            static_cast<uint32_t>(UbSpanBytes(updates) / sizeof(T))};
  }

 private:
  // A scalar is an update panel of one element, which nothing reloads.
  __aicore__ inline void PlaceScalar() const {
    updates_.front().template ReinterpretCast<uint64_t>().SetValue(0, task_.scalar_bits);
    updates_.back().template ReinterpretCast<uint64_t>().SetValue(0, task_.scalar_bits);
    Order<HardEvent::S_V>();
  }

  const ScatterTask& task_;
  const ScatterTiles& tiles_;
  DoubleBuffer indices_;
  DoubleBuffer updates_;
  Tile tile_ = {};
  int64_t position_ = 0;
};

}  // namespace ascend_scatter
