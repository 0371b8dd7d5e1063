// The private strategy, for few lanes with many updates. In the first launch each core reduces a
// share of one lane's updates into a copy of its own. The second merges the copies in a fixed
// order.
#pragma once

#include "../contract/strategies/private.h"
#include "../numerics/word_codec.h"
#include "../primitives/buffers.h"
#include "../primitives/operands.h"
#include "../primitives/sync.h"
#include "../primitives/transfer.h"
#include "../tiles/chunk_loader.h"
#include "../tiles/pipeline.h"
#include "../tiles/sorting_updater.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// A core has just one tile.
template <typename T>
struct CopySchedule {
  const Operands& operands;
  const PrivateReduceTiling& tiling;

  SCATTER_INLINE int64_t First() const { return AscendC::GetBlockIdx(); }
  SCATTER_INLINE int64_t After(const Tile& /*tile*/) const { return kNoTile; }

  SCATTER_INLINE Tile At(int64_t number) const {
    return ShareOfLane<T>(operands, tiling.task, number, tiling.copies_per_lane,
                          tiling.updates_per_copy);
  }
};

// A tile that starts as the reduction's identity and ends in the workspace.
struct CopyTargets {
  int32_t identity_bits;

  SCATTER_INLINE bool loads_ahead() const { return false; }
  SCATTER_INLINE void Fetch(const Tile& /*tile*/) const {}
  SCATTER_INLINE void Advance() const {}

  template <typename Updater>
  SCATTER_INLINE void Open(Updater& updater, const Tile& tile) const {
    updater.OpenFilled(identity_bits, tile.size.positions);
  }

  template <typename Updater>
  SCATTER_INLINE void Close(Updater& updater, const Tile& tile) const {
    const uint32_t length = tile.size.positions;
    Order<HardEvent::V_MTE3>();
    StoreWords(tile.operands.workspace + tile.number * length * kWordBytes, updater.words(),
               length);
  }
};

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const PrivateReduceTiling& tiling) {
  const TileLayouts& layouts = tiling.layouts;
  SortingUpdater<T> updater(tiling.task, layouts, tiling.buffers.updater);
  ChunkLoader<T> loader(tiling.task, layouts.indices, layouts.updates, tiling.buffers.loader);
  const CopyTargets targets = {tiling.identity_bits};
  RunTiles(CopySchedule<T>{operands, tiling}, loader, updater, targets);
}

// Combines the last half of the copies with the first half, until only the first copy is left.
template <typename T>
SCATTER_INLINE void MergeCopies(const Words& copies, const PrivateMergeTiling& tiling) {
  const uint32_t pitch = tiling.window_length;
  for (uint32_t left = tiling.copies_per_lane; left > 1; left -= left / 2) {
    WordCodec<T>::Combine(tiling.task.reduction, copies, copies, copies[(left - left / 2) * pitch],
                          left / 2 * pitch);
  }
}

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const PrivateMergeTiling& tiling) {
  const ScatterTask& task = tiling.task;
  const WordCodec<T> codec(tiling.buffers.halves);
  const Bytes elements = Allocate<uint8_t>(tiling.buffers.elements);
  const Words word_buffer = Allocate<int32_t>(tiling.buffers.words);
  const Words copies = Allocate<int32_t>(tiling.buffers.copies);

  const int64_t lane = AscendC::GetBlockIdx() / tiling.windows_per_lane;
  const int64_t first = AscendC::GetBlockIdx() % tiling.windows_per_lane * tiling.window_length;
  const uint32_t length = PieceLength(task.target_length, first, tiling.window_length);
  const int64_t copy_bytes = int64_t{task.target_length} * kWordBytes;
  GM_ADDR target = LaneAt<T>(operands, task, lane).input + first * int64_t{sizeof(T)};
  Load(elements, target, length * sizeof(T));
  Load(
      copies.ReinterpretCast<uint8_t>(),
      operands.workspace + lane * tiling.copies_per_lane * copy_bytes + first * kWordBytes,
      {tiling.copies_per_lane, length * kWordBytes, copy_bytes, tiling.window_length * kWordBytes});
  Order<HardEvent::MTE2_V>();
  const Words words = codec.ToWords(word_buffer, elements, length);
  MergeCopies<T>(copies, tiling);
  WordCodec<T>::Combine(task.reduction, words, words, copies, length);
  codec.ToElements(elements, words, length);
  Order<HardEvent::V_MTE3>();
  Store(target, elements, length * sizeof(T));
}

}  // namespace ascend_scatter
