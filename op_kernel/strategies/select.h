// The select strategy, for a short axis with contiguous lanes. Each row of indices is compared with
// each target position in turn, and the updates are selected in where they match.
#pragma once

#include <type_traits>

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../index_filter.h"
#include "../operands.h"
#include "../reducers.h"
#include "../tiles/dense_feed.h"
#include "../tiles/pipeline.h"
#include "../tiles/word_tile.h"
#include "../word_codec.h"
#include "../word_ops.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T>
class SelectingEngine : public WordTile<T> {
 public:
  __aicore__ inline explicit SelectingEngine(const ScatterTiling& tiling)
      : WordTile<T>(tiling),
        task_(tiling.task),
        tiles_(tiling.tiles),
        narrowed_(Allocate<int32_t>(tiles_.word_bytes)),
        combined_(Allocate<int32_t>(tiles_.row_bytes)),
        uniform_(Allocate<int32_t>(tiles_.row_bytes)),
        mask_(Allocate<uint8_t>(tiles_.mask_bytes)) {}

  __aicore__ inline void SetUp() const {}

  __aicore__ inline void Apply(const Chunk& chunk, const Interval& window) {
    const Words indices = DecodeIndices(narrowed_, chunk.indices, task_, chunk.index_slots);
    const Words updates = this->UpdatesOf(chunk);
    const uint32_t lanes = chunk.box.lanes;
    for (uint32_t position = 0; position < chunk.box.positions; ++position) {
      const Words row = RowOf(updates, position, lanes);
      WithReducer(task_.reduction, *this, indices[position * tiles_.indices.axis_pitch], row,
                  window, lanes);
    }
  }

  template <typename Reducer>
  __aicore__ inline void Reduce(Reducer reducer, const Words& indices, const Words& updates,
                                const Interval& window, uint32_t lanes) const {
    for (int32_t target = 0; target <= window.last; ++target) {
      const Words row = this->words()[static_cast<uint32_t>(target) * tiles_.input.axis_pitch];
      MarkAgainst(mask_, indices, AscendC::CMPMODE::EQ, target, lanes);
      if constexpr (std::is_same<Reducer, Overwrite>::value) {
        VectorBarrier();
        ReplaceMarked(row, mask_, updates, lanes);
      } else {
        WordCodec<T>::Combine(reducer, combined_, row, updates, lanes);
        ReplaceMarked(row, mask_, combined_, lanes);
      }
    }
  }

 private:
  // An update that all lanes share is spread by a gather whose offsets are all 0.
  __aicore__ inline Words RowOf(const Words& updates, uint32_t position, uint32_t lanes) const {
    const uint32_t slot = position * tiles_.updates.axis_pitch;
    if (tiles_.updates.lane_pitch != 0) return updates[slot];
    Fill(combined_, 0, lanes);
    GatherWords(uniform_, updates, combined_, slot * kWordBytes, lanes);
    return uniform_;
  }

  const ScatterTask& task_;
  const ScatterTiles& tiles_;
  Words narrowed_;
  Words combined_;
  Words uniform_;
  Bytes mask_;
};

template <typename T>
__aicore__ inline void RunSelect(const Operands& operands, const ScatterTiling& tiling) {
  if constexpr (kFitsWord<T>) {
    TilePipeline<T, SelectingEngine<T>, DenseFeed<T>>(tiling).Run(operands);
  }
}

}  // namespace ascend_scatter
