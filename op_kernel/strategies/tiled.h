// The kernel of the batched and split strategies. A tile is some lanes by one window of the axis,
// and belongs to one core. The core holds it in UB, streams those lanes' indices past it in chunks,
// and stores it once. The next chunk, and the next tile, load while the current one is worked on.
#pragma once

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../operands.h"
#include "../reducers.h"
#include "../sync.h"
#include "../transfer.h"
#include "kernel_operator.h"
#include "tiled/hit_finder.h"
#include "tiled/tile_reducer.h"

namespace ascend_scatter {

template <typename T>
class TiledScatter {
 public:
  __aicore__ inline TiledScatter(const Operands& operands, const ScatterTiling& tiling)
      : operands_(operands),
        task_(tiling.task),
        tiles_(tiling.tiles),
        targets_(tiles_.input.bytes, tiles_.tile_buffers),
        indices_(tiles_.indices.bytes),
        updates_(tiles_.updates.bytes),
        finder_(tiling),
        reducer_(tiling) {}

  __aicore__ inline void Run() {
    if (task_.scalar_updates) PlaceScalar();
    int64_t number = AscendC::GetBlockIdx();
    Tile tile = TileAt(number);
    Prefetch(tile, 0);
    for (number += AscendC::GetBlockNum(); number < tiles_.tile_count;
         number += AscendC::GetBlockNum()) {
      const Tile next = TileAt(number);
      Update(tile, next, true);
      tile = next;
    }
    Update(tile, tile, false);
  }

 private:
  static constexpr int64_t kElementBytes = sizeof(T);

  struct Tile {
    Operands lanes;
    GM_ADDR address;
    Box box;
    Interval window;
  };

  __aicore__ inline Tile TileAt(int64_t number) const {
    const int64_t first = number % tiles_.windows * tiles_.tile_length;
    const int64_t group = number / tiles_.windows;
    const int64_t inner = group % tiles_.lane_groups * tiles_.tile_lanes;
    const Operands lanes = LaneAt<T>(operands_, task_, group / tiles_.lane_groups, inner);
    const Box box = {PieceLength(task_.inner.extent, inner, tiles_.tile_lanes),
                     PieceLength(task_.target_length, first, tiles_.tile_length)};
    return {lanes,
            lanes.input + TargetOffset(task_, first) * kElementBytes,
            box,
            {static_cast<int32_t>(first), static_cast<int32_t>(first + box.positions - 1)}};
  }

  __aicore__ inline Box ChunkAt(const Tile& tile, int64_t start) const {
    return {tile.box.lanes, PieceLength(task_.axis.extent, start, tiles_.chunk_length)};
  }

  __aicore__ inline Bursts TargetBursts(const Tile& tile) const {
    return PanelBursts(tiles_.input, tile.box, task_.inner.strides.input, task_.axis.strides.input,
                       sizeof(T));
  }

  __aicore__ inline Bursts IndexBursts(const Box& chunk) const {
    return PanelBursts(tiles_.indices, chunk, task_.inner.strides.indices,
                       task_.axis.strides.indices, task_.index_bytes);
  }

  __aicore__ inline Bursts UpdateBursts(const Box& chunk) const {
    return PanelBursts(tiles_.updates, chunk, task_.inner.strides.updates,
                       task_.axis.strides.updates, sizeof(T));
  }

  // A scalar is an update panel of one element, which nothing reloads.
  __aicore__ inline void PlaceScalar() const {
    updates_.front().template ReinterpretCast<uint64_t>().SetValue(0, task_.scalar_bits);
    updates_.back().template ReinterpretCast<uint64_t>().SetValue(0, task_.scalar_bits);
    Order<HardEvent::S_V>();
  }

  // Into the back buffers: the chunk at `start`, and with a tile's first chunk the tile itself.
  __aicore__ inline void Prefetch(const Tile& tile, int64_t start) const {
    const Box chunk = ChunkAt(tile, start);
    const Bursts index_bursts = IndexBursts(chunk);
    if (index_bursts.ub_pitch >= index_bursts.bytes + kBlockBytes) BlankIndices();
    Load(indices_.back(),
         tile.lanes.indices + start * task_.axis.strides.indices * task_.index_bytes, index_bursts);
    if (!task_.scalar_updates) {
      Load(updates_.back(), tile.lanes.updates + start * task_.axis.strides.updates * kElementBytes,
           UpdateBursts(chunk));
    }
    if (start == 0) {
      Order<HardEvent::MTE3_MTE2>();
      Load(targets_.back(), tile.address, TargetBursts(tile));
    }
  }

  // The short bursts of an edge chunk leave whole blocks between them, which must not land.
  __aicore__ inline void BlankIndices() const {
    AscendC::Duplicate(indices_.back().template ReinterpretCast<int32_t>(), -1,
                       Signed(tiles_.indices.bytes / sizeof(int32_t)));
    Order<HardEvent::V_MTE2>();
  }

  __aicore__ inline void Update(const Tile& tile, const Tile& next, bool has_next) {
    const Bursts bursts = TargetBursts(tile);
    targets_.Swap();
    for (int64_t start = 0; start < task_.axis.extent; start += tiles_.chunk_length) {
      indices_.Swap();
      updates_.Swap();
      Order<HardEvent::MTE2_V>();
      // The scalar loop ends each chunk, so this frees the back buffers from both S and V.
      Order<HardEvent::S_MTE2>();
      if (start + tiles_.chunk_length < task_.axis.extent) {
        Prefetch(tile, start + tiles_.chunk_length);
      } else if (has_next) {
        Prefetch(next, 0);
      }
      if (start == 0) reducer_.Open(targets_.front(), UbSpanBytes(bursts) / sizeof(T));
      ApplyChunk(tile, ChunkAt(tile, start));
    }
    reducer_.Close();
    Store(tile.address, targets_.front(), bursts);
  }

  __aicore__ inline void ApplyChunk(const Tile& tile, const Box& chunk) {
    const Bytes updates =
        reducer_.Prepare(updates_.front(), UbSpanBytes(UpdateBursts(chunk)) / sizeof(T));
    const Hits hits = finder_.Find(indices_.front(), IndexBursts(chunk), chunk, tile.window);
    Order<HardEvent::V_S>();
    WithReducer(task_.reduction, reducer_, hits, updates);
    Order<HardEvent::S_V>();
  }

  Operands operands_;
  const ScatterTask& task_;
  const ScatterTiles& tiles_;
  DoubleBuffer targets_;
  DoubleBuffer indices_;
  DoubleBuffer updates_;
  HitFinder finder_;
  TileReducer<T> reducer_;
};

}  // namespace ascend_scatter
