// Takes a core through its tiles. It holds each in UB, applies chunks to it, and stores it once.
// The next chunk, and the next tile, load while the current one is worked on.
#pragma once

#include "../contract/tiles.h"
#include "../numerics/positions.h"
#include "../primitives/buffers.h"
#include "../primitives/layout.h"
#include "../primitives/sync.h"
#include "../primitives/transfer.h"
#include "../primitives/word_ops.h"
#include "chunk_loader.h"
#include "kernel_operator.h"
#include "tile.h"

namespace ascend_scatter {

// Moves a tile of a grid between `input` and UB.
template <typename T>
struct GridMover {
  const ScatterTask& task;
  const UbLayout& layout;
  PositionMap map;

  SCATTER_INLINE uint32_t Slots(const Tile& tile) const {
    return UbSpanBytes(BurstsFor(tile)) / uint32_t{sizeof(T)};
  }
  SCATTER_INLINE void LoadTile(const Bytes& buffer, const Tile& tile) const {
    Load(buffer, AddressOf(tile), BurstsFor(tile));
  }
  SCATTER_INLINE void StoreTile(const Bytes& buffer, const Tile& tile) const {
    Store(AddressOf(tile), buffer, BurstsFor(tile));
  }
  SCATTER_INLINE void StorePositions(const Bytes& buffer, const Tile& tile) const {
    Store(map.At(AddressOf(tile)), buffer, map.Scaled(BurstsFor(tile)));
  }

  SCATTER_INLINE GM_ADDR AddressOf(const Tile& tile) const {
    return tile.group.operands.input + tile.window.first * task.axis.input * int64_t{sizeof(T)};
  }

  SCATTER_NOINLINE Bursts BurstsFor(const Tile& tile) const {
    return BurstsOf(layout, tile.size(), InnerAxis(task).strides.input, task.axis.input, sizeof(T));
  }
};

template <typename Mover, typename AnyTile>
SCATTER_INLINE void FetchTile(const Mover& mover, const DoubleBuffer& tiles, const AnyTile& tile) {
  Order<HardEvent::MTE3_MTE2>();
  mover.LoadTile(tiles.back(), tile);
}

// Tiles are dealt to the cores in turn. The loader brings their chunks, and the updater applies
// those. Begin and Prepare need no tile. Begin does not wait for pipe V, so the next loads are
// issued while it runs. They come after all work on the buffers that they fill.
template <typename Schedule, typename Loader, typename Updater, typename Mover>
SCATTER_INLINE void RunTiles(const Schedule& schedule, Loader& loader, Updater& updater,
                             const Mover& mover, UbDoubleBuffer tile_buffers) {
  DoubleBuffer tiles(tile_buffers);
  // Whether a tile can load before the previous one is stored.
  const bool loads_ahead = tile_buffers.second.blocks != 0;
  int64_t number = AscendC::GetBlockIdx();
  auto next = schedule.At(number);
  loader.Start(next);
  Chunk fetched = loader.Fetch();
  FetchTile(mover, tiles, next);
  updater.SetUp();
  for (bool more_tiles = true, lacks_tile = false; more_tiles; lacks_tile = !loads_ahead) {
    const auto tile = next;
    number += AscendC::GetBlockNum();
    more_tiles = number < schedule.Count();
    tiles.Swap();
    for (bool first = true, last = false; !last; first = false) {
      const Chunk chunk = fetched;
      last = loader.Done();
      Order<HardEvent::MTE2_V>();
      if (first && lacks_tile) FetchTile(mover, tiles, tile);
      updater.Begin(chunk, tile.window);
      if (last && more_tiles) {
        next = schedule.At(number);
        loader.Start(next);
      }
      if (!last || more_tiles) fetched = loader.Fetch();
      if (last && more_tiles && loads_ahead) FetchTile(mover, tiles, next);
      updater.Prepare();
      if (first && lacks_tile) Order<HardEvent::MTE2_V>();
      if (first) updater.Open(tiles.front(), mover.Slots(tile));
      if (chunk.index_slots != 0) updater.Apply(chunk, tile.window);
    }
    updater.Close();
    mover.StoreTile(tiles.front(), tile);
    if constexpr (Updater::kFindsPositions) {
      if (schedule.task.finds_positions) mover.StorePositions(updater.positions(), tile);
    }
  }
}

// The usual kernel: a grid of tiles that are updated in place, from chunks of the operands.
template <typename T, typename Updater, typename Tiling>
SCATTER_INLINE void RunGrid(const Operands& operands, const Tiling& tiling) {
  const TileLayouts& layouts = tiling.layouts;
  Updater updater(tiling.task, layouts, tiling.buffers.updater);
  ChunkLoader<T> loader(tiling.task, layouts.indices, layouts.updates, tiling.buffers.loader);
  RunTiles(GridSchedule<T>{operands, tiling.task, tiling.grid}, loader, updater,
           GridMover<T>{tiling.task, layouts.targets, PositionMap::Of<T>(operands)},
           tiling.buffers.tiles);
}

}  // namespace ascend_scatter
