// Takes a core through its tiles. It holds each in UB, streams chunks past it, and stores it once.
// The next chunk, and the next tile, load while the current one is worked on.
#pragma once

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../operands.h"
#include "../sync.h"
#include "../transfer.h"
#include "kernel_operator.h"
#include "tile.h"

namespace ascend_scatter {

// Tiles that come from `input` and go back to it.
template <typename T>
class InPlaceTargets {
 public:
  __aicore__ inline explicit InPlaceTargets(const ScatterTiling& tiling)
      : task_(tiling.task),
        panel_(tiling.tiles.input),
        buffers_(panel_.bytes, tiling.tiles.tile_buffers) {}

  __aicore__ inline void Fetch(const Tile& tile) const {
    Order<HardEvent::MTE3_MTE2>();
    Load(buffers_.back(), AddressOf(tile), BurstsOf(tile));
  }

  __aicore__ inline void Advance() { buffers_.Swap(); }

  template <typename Engine>
  __aicore__ inline void Open(Engine& engine, const Tile& tile) const {
    engine.Open(buffers_.front(), UbSpanBytes(BurstsOf(tile)) / uint32_t{sizeof(T)});
  }

  template <typename Engine>
  __aicore__ inline void Close(Engine& engine, const Tile& tile) const {
    engine.Close();
    Store(AddressOf(tile), buffers_.front(), BurstsOf(tile));
  }

 private:
  __aicore__ inline GM_ADDR AddressOf(const Tile& tile) const {
    return tile.lanes.input + TargetOffset(task_, tile.window.first) * int64_t{sizeof(T)};
  }

  __aicore__ inline Bursts BurstsOf(const Tile& tile) const {
    return PanelBursts(panel_, tile.box, task_.inner.strides.input, task_.axis.strides.input,
                       sizeof(T));
  }

  const ScatterTask& task_;
  const ScatterPanel& panel_;
  DoubleBuffer buffers_;
};

// The engine applies chunks to a tile. Its work on one starts on pipe V, and its kRelease orders
// that work before the chunk's buffers are loaded again.
template <typename T, typename Engine, typename Feed, typename Targets = InPlaceTargets<T>>
class TilePipeline {
 public:
  __aicore__ inline explicit TilePipeline(const ScatterTiling& tiling)
      : tiling_(tiling), engine_(tiling), feed_(tiling), targets_(tiling) {}

  __aicore__ inline void Run(const Operands& operands) {
    Tile next = TileAt<T>(operands, tiling_, AscendC::GetBlockIdx() * tiling_.tiles.sweep_tiles);
    const bool tiles_overlap = tiling_.tiles.tile_buffers == 2;
    Chunk fetched = FetchFirst(next, true);
    engine_.SetUp();
    for (bool more_tiles = true; more_tiles;) {
      const Tile tile = next;
      const int64_t next_number = NumberAfter(tile, tiling_);
      more_tiles = next_number >= 0;
      targets_.Advance();
      for (bool first = true, last = false; !last; first = false) {
        const Chunk chunk = fetched;
        last = feed_.Done();
        Order<HardEvent::MTE2_V>();
        Order<Engine::kRelease>();
        if (!last) {
          fetched = feed_.Fetch();
        } else if (more_tiles) {
          next = TileAt<T>(operands, tiling_, next_number);
          fetched = FetchFirst(next, tiles_overlap);
        }
        if (first) targets_.Open(engine_, tile);
        engine_.Apply(chunk, tile.window);
      }
      targets_.Close(engine_, tile);
      if (more_tiles && !tiles_overlap) targets_.Fetch(next);
    }
  }

 private:
  __aicore__ inline Chunk FetchFirst(const Tile& tile, bool with_target) {
    feed_.Start(tile);
    const Chunk chunk = feed_.Fetch();
    if (with_target) targets_.Fetch(tile);
    return chunk;
  }

  const ScatterTiling& tiling_;
  Engine engine_;
  Feed feed_;
  Targets targets_;
};

}  // namespace ascend_scatter
