// A tile and its updates as words, for the updaters that work on the vector unit alone.
#pragma once

#include "../contract/tiles.h"
#include "../numerics/reductions.h"
#include "../numerics/word_codec.h"
#include "../primitives/buffers.h"
#include "../primitives/sync.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"
#include "tile.h"

namespace ascend_scatter {

template <typename T>
class WordTile {
 public:
  static constexpr HardEvent kRelease = HardEvent::V_MTE2;

  SCATTER_INLINE WordTile(const ScatterTask& task, const WordTileBuffers& buffers)
      : task_(task),
        codec_(buffers.halves),
        tile_buffer_(Allocate<int32_t>(buffers.tile)),
        update_buffer_(Allocate<int32_t>(buffers.updates)) {}

  SCATTER_INLINE const Words& words() const { return words_; }
  SCATTER_INLINE uint32_t slots() const { return slots_; }

  SCATTER_INLINE void Open(const Bytes& elements, uint32_t slots) {
    elements_ = elements;
    slots_ = slots;
    words_ = codec_.ToWords(tile_buffer_, elements, slots);
  }

  // For a core's own copy of a lane, which does not come from the target.
  SCATTER_INLINE void OpenFilled(int32_t word, uint32_t slots) {
    slots_ = slots;
    words_ = tile_buffer_;
    Fill(words_, word, slots);
  }

  // The scaling has no barrier of its own. Only calls with one index per row have an alpha, and
  // finding their hits puts barriers between this and the first use.
  SCATTER_INLINE Words UpdatesOf(const Chunk& chunk) const {
    using Word = typename WordCodec<T>::Word;
    const Words updates = codec_.ToWords(update_buffer_, chunk.updates, chunk.update_slots);
    if (!task_.scaled) return updates;
    AscendC::Muls(update_buffer_.ReinterpretCast<Word>(), updates.ReinterpretCast<Word>(),
                  AlphaAs<Word>(task_), Signed(chunk.update_slots));
    return update_buffer_;
  }

  // Leaves the result in the elements, ordered before the next store.
  SCATTER_INLINE void Close() const {
    codec_.ToElements(elements_, words_, slots_);
    Order<HardEvent::V_MTE3>();
  }

 private:
  const ScatterTask& task_;
  WordCodec<T> codec_;
  Words tile_buffer_;
  Words update_buffer_;
  Bytes elements_;
  Words words_;
  uint32_t slots_ = 0;
};

}  // namespace ascend_scatter
