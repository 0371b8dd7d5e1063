// The private strategy, for few lanes with many updates. In the first launch each core reduces a
// part of one lane's updates into a copy of its own. The second merges the copies in a fixed order.
#pragma once

#include <type_traits>

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../operands.h"
#include "../reducers.h"
#include "../sync.h"
#include "../tiles/dense_feed.h"
#include "../tiles/pipeline.h"
#include "../tiles/sorting_engine.h"
#include "../transfer.h"
#include "../word_codec.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// Tiles that start as the reduction's identity and end in the workspace. A core has just one.
class PrivateTargets {
 public:
  __aicore__ inline explicit PrivateTargets(const ScatterTiling& tiling)
      : identity_bits_(tiling.partials.identity_bits) {}

  __aicore__ inline void Fetch(const Tile& /*tile*/) const {}
  __aicore__ inline void Advance() const {}

  template <typename Engine>
  __aicore__ inline void Open(Engine& engine, const Tile& tile) const {
    engine.OpenFilled(identity_bits_, tile.box.positions);
  }

  template <typename Engine>
  __aicore__ inline void Close(Engine& engine, const Tile& tile) const {
    const uint32_t bytes = tile.box.positions * kWordBytes;
    Order<HardEvent::V_MTE3>();
    Store(tile.lanes.workspace + tile.number * bytes,
          engine.words().template ReinterpretCast<uint8_t>(), OneBurst(bytes));
  }

 private:
  int32_t identity_bits_;
};

// A core has one slice of one lane.
template <typename T>
class PartialMerger {
 public:
  __aicore__ inline explicit PartialMerger(const ScatterTiling& tiling)
      : tiling_(tiling),
        codec_(tiling.tiles.half_bytes),
        elements_(Allocate<uint8_t>(tiling.partials.slice_bytes)),
        wide_(Allocate<int32_t>(tiling.tiles.wide_tile_bytes)),
        partials_(Allocate<int32_t>(tiling.partials.partial_bytes)) {}

  __aicore__ inline void Run(const Operands& operands) {
    const ScatterPartials& plan = tiling_.partials;
    const int64_t lane = AscendC::GetBlockIdx() / plan.slices;
    const int64_t first = AscendC::GetBlockIdx() % plan.slices * plan.slice_length;
    const int64_t row_bytes = int64_t{tiling_.task.target_length} * kWordBytes;
    const uint32_t length = PieceLength(tiling_.task.target_length, first, plan.slice_length);
    const auto parts = static_cast<uint32_t>(tiling_.tiles.parts);
    GM_ADDR target = LaneAt<T>(operands, tiling_.task, lane, 0).input + first * int64_t{sizeof(T)};
    Load(elements_, target, OneBurst(length * sizeof(T)));
    Load(partials_.ReinterpretCast<uint8_t>(),
         operands.workspace + lane * parts * row_bytes + first * kWordBytes,
         {parts, length * kWordBytes, row_bytes, plan.slice_length * kWordBytes});
    Order<HardEvent::MTE2_V>();
    const Words words = codec_.Widen(wide_, elements_, length);
    WithReducer(tiling_.task.reduction, *this, words, length);
    codec_.Narrow(elements_, words, length);
    Order<HardEvent::V_MTE3>();
    Store(target, elements_, OneBurst(length * sizeof(T)));
  }

  // Folds the last half of the copies onto the first until one is left.
  template <typename Reducer>
  __aicore__ inline void Reduce(Reducer reducer, const Words& words, uint32_t length) const {
    if constexpr (!std::is_same<Reducer, Overwrite>::value) {
      const uint32_t pitch = tiling_.partials.slice_length;
      for (auto left = static_cast<uint32_t>(tiling_.tiles.parts); left > 1; left -= left / 2) {
        WordCodec<T>::Combine(reducer, partials_, partials_, partials_[(left - left / 2) * pitch],
                              left / 2 * pitch);
      }
      WordCodec<T>::Combine(reducer, words, words, partials_, length);
    }
  }

 private:
  const ScatterTiling& tiling_;
  WordCodec<T> codec_;
  Bytes elements_;
  Words wide_;
  Words partials_;
};

template <typename T>
__aicore__ inline void RunPrivate(const Operands& operands, const ScatterTiling& tiling) {
  if constexpr (kFitsWord<T>) {
    if (tiling.second_launch) {
      PartialMerger<T>(tiling).Run(operands);
    } else {
      TilePipeline<T, SortingEngine<T>, DenseFeed<T>, PrivateTargets>(tiling).Run(operands);
    }
  }
}

}  // namespace ascend_scatter
