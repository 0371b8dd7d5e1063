// A tile and its updates as words, for the engines that work on the vector unit alone.
#pragma once

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../reducers.h"
#include "../sync.h"
#include "../word_codec.h"
#include "../word_ops.h"
#include "kernel_operator.h"
#include "tile.h"

namespace ascend_scatter {

template <typename T>
class WordTile {
 public:
  static constexpr HardEvent kRelease = HardEvent::V_MTE2;

  __aicore__ inline explicit WordTile(const ScatterTiling& tiling)
      : task_(tiling.task),
        codec_(tiling.tiles.half_bytes),
        wide_tile_(Allocate<int32_t>(tiling.tiles.wide_tile_bytes)),
        wide_updates_(Allocate<int32_t>(tiling.tiles.wide_update_bytes)) {}

  __aicore__ inline const Words& words() const { return words_; }
  __aicore__ inline uint32_t slots() const { return slots_; }

  __aicore__ inline void Open(const Bytes& elements, uint32_t slots) {
    elements_ = elements;
    slots_ = slots;
    words_ = codec_.Widen(wide_tile_, elements, slots);
  }

  // For a private copy, which has no elements behind it.
  __aicore__ inline void OpenFilled(int32_t word, uint32_t slots) {
    slots_ = slots;
    words_ = wide_tile_;
    Fill(words_, word, slots);
  }

  // Only row indices come with an alpha, and the barriers of finding their hits cover the scaling.
  __aicore__ inline Words UpdatesOf(const Chunk& chunk) const {
    using Word = typename WordCodec<T>::Word;
    const Words updates = codec_.Widen(wide_updates_, chunk.updates, chunk.update_slots);
    if (!task_.scaled) return updates;
    AscendC::Muls(wide_updates_.ReinterpretCast<Word>(), updates.ReinterpretCast<Word>(),
                  AlphaAs<Word>(task_), Signed(chunk.update_slots));
    return wide_updates_;
  }

  // Leaves the result in the elements, ordered before the next store.
  __aicore__ inline void Close() const {
    codec_.Narrow(elements_, words_, slots_);
    Order<HardEvent::V_MTE3>();
  }

 private:
  const ScatterTask& task_;
  WordCodec<T> codec_;
  Words wide_tile_;
  Words wide_updates_;
  Bytes elements_;
  Words words_;
  uint32_t slots_ = 0;
};

}  // namespace ascend_scatter
