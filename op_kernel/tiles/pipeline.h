// Takes a core through its tiles. It holds each in UB, applies chunks to it, and stores it once.
// The next chunk, and the next tile, load while the current one is worked on.
#pragma once

#include "../contract/tiles.h"
#include "../primitives/buffers.h"
#include "../primitives/layout.h"
#include "../primitives/sync.h"
#include "../primitives/transfer.h"
#include "chunk_loader.h"
#include "kernel_operator.h"
#include "tile.h"

namespace ascend_scatter {

// Tiles that come from `input` and go back to it.
template <typename T>
class InPlaceTargets {
 public:
  SCATTER_INLINE InPlaceTargets(const ScatterTask& task, const UbLayout& layout,
                                UbDoubleBuffer buffers)
      : task_(task), layout_(layout), buffers_(buffers), loads_ahead_(buffers.second.blocks != 0) {}

  // Whether a tile can load before the previous one is stored.
  SCATTER_INLINE bool loads_ahead() const { return loads_ahead_; }

  SCATTER_INLINE void Fetch(const Tile& tile) const {
    Order<HardEvent::MTE3_MTE2>();
    Load(buffers_.back(), AddressOf(tile), BurstsFor(tile));
  }

  SCATTER_INLINE void Advance() { buffers_.Swap(); }

  template <typename Updater>
  SCATTER_INLINE void Open(Updater& updater, const Tile& tile) const {
    updater.Open(buffers_.front(), UbSpanBytes(BurstsFor(tile)) / uint32_t{sizeof(T)});
  }

  template <typename Updater>
  SCATTER_INLINE void Close(Updater& updater, const Tile& tile) const {
    updater.Close();
    Store(AddressOf(tile), buffers_.front(), BurstsFor(tile));
  }

 private:
  SCATTER_INLINE GM_ADDR AddressOf(const Tile& tile) const {
    return tile.operands.input + tile.window.first * task_.axis.input * int64_t{sizeof(T)};
  }

  SCATTER_NOINLINE Bursts BurstsFor(const Tile& tile) const {
    return BurstsOf(layout_, tile.size, InnerAxis(task_).strides.input, task_.axis.input,
                    sizeof(T));
  }

  const ScatterTask& task_;
  const UbLayout& layout_;
  DoubleBuffer buffers_;
  bool loads_ahead_;
};

template <typename Loader, typename Targets>
SCATTER_INLINE Chunk StartTile(const Tile& tile, Loader& loader, Targets& targets,
                               bool with_targets) {
  loader.Start(tile);
  const Chunk chunk = loader.Fetch();
  if (with_targets) targets.Fetch(tile);
  return chunk;
}

// The schedule says which tiles this core takes, the loader brings their chunks, and the updater
// applies those. The updater starts each chunk on pipe V. Its flag kRelease orders its work on a
// chunk before the next load into that chunk's buffers.
template <typename Schedule, typename Loader, typename Updater, typename Targets>
SCATTER_INLINE void RunTiles(const Schedule& schedule, Loader& loader, Updater& updater,
                             Targets& targets) {
  Tile next = schedule.At(schedule.First());
  Chunk fetched = StartTile(next, loader, targets, true);
  updater.SetUp();
  for (bool more_tiles = true; more_tiles;) {
    const Tile tile = next;
    const int64_t next_number = schedule.After(tile);
    more_tiles = next_number != kNoTile;
    targets.Advance();
    for (bool first = true, last = false; !last; first = false) {
      const Chunk chunk = fetched;
      last = loader.Done();
      Order<HardEvent::MTE2_V>();
      Order<Updater::kRelease>();
      if (!last) {
        fetched = loader.Fetch();
      } else if (more_tiles) {
        next = schedule.At(next_number);
        fetched = StartTile(next, loader, targets, targets.loads_ahead());
      }
      if (first) targets.Open(updater, tile);
      updater.Apply(chunk, tile.window);
    }
    targets.Close(updater, tile);
    if (more_tiles && !targets.loads_ahead()) targets.Fetch(next);
  }
}

// The usual kernel: a grid of tiles that are updated in place, from chunks of the operands.
template <typename T, typename Updater, typename Tiling>
SCATTER_INLINE void RunGrid(const Operands& operands, const Tiling& tiling) {
  const TileLayouts& layouts = tiling.layouts;
  Updater updater(tiling.task, layouts, tiling.buffers.updater);
  ChunkLoader<T> loader(tiling.task, layouts.indices, layouts.updates, tiling.buffers.loader);
  InPlaceTargets<T> targets(tiling.task, layouts.targets, tiling.buffers.tiles);
  RunTiles(GridSchedule<T>{operands, tiling.task, tiling.grid}, loader, updater, targets);
}

}  // namespace ascend_scatter
