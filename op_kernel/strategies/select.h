// The select strategy, for a short axis whose lanes lie side by side. The indices at one position
// are compared with each place on the axis in turn, and Select puts the updates in where they
// match.
#pragma once

#include "../contract/strategies/select.h"
#include "../numerics/reductions.h"
#include "../numerics/word_codec.h"
#include "../primitives/buffers.h"
#include "../primitives/indices.h"
#include "../primitives/word_ops.h"
#include "../tiles/pipeline.h"
#include "../tiles/word_tile.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T>
class SelectingUpdater : public WordTile<T> {
 public:
  SCATTER_INLINE SelectingUpdater(const ScatterTask& task, const TileLayouts& layouts,
                                  const SelectingUpdaterBuffers& buffers)
      : WordTile<T>(task, buffers.words),
        task_(task),
        layouts_(layouts),
        decoded_indices_(Allocate<int32_t>(buffers.decoded_indices)),
        combined_(Allocate<int32_t>(buffers.combined)),
        shared_update_(Allocate<int32_t>(buffers.shared_update)),
        mask_(Allocate<uint8_t>(buffers.mask)) {}

  SCATTER_INLINE void SetUp() const {}

  SCATTER_INLINE void Apply(const Chunk& chunk, const Interval& window) {
    const Words indices = DecodeIndices(decoded_indices_, chunk.indices, task_, chunk.index_slots);
    const Words updates = this->UpdatesOf(chunk);
    const uint32_t lanes = chunk.size.lanes;
    for (uint32_t position = 0; position < chunk.size.positions; ++position) {
      ApplyPosition(indices[position * AxisPitch(layouts_.indices.layout)],
                    UpdatesAt(updates, position, lanes), window, lanes);
    }
  }

 private:
  SCATTER_INLINE void ApplyPosition(const Words& indices, const Words& updates,
                                    const Interval& window, uint32_t lanes) const {
    for (int32_t index = 0; index <= window.last; ++index) {
      const Words targets =
          this->words()[static_cast<uint32_t>(index) * AxisPitch(layouts_.targets)];
      MarkAgainst(mask_, indices, AscendC::CMPMODE::EQ, index, lanes);
      if (Combines(task_.reduction)) {
        WordCodec<T>::Combine(task_.reduction, combined_, targets, updates, lanes);
        ReplaceMarked(targets, mask_, combined_, lanes);
      } else {
        VectorBarrier();
        ReplaceMarked(targets, mask_, updates, lanes);
      }
    }
  }

  // An update that all lanes share is repeated for each lane, by a gather whose offsets are all 0.
  SCATTER_INLINE Words UpdatesAt(const Words& updates, uint32_t position, uint32_t lanes) const {
    const uint32_t slot = position * AxisPitch(layouts_.updates);
    if (!layouts_.updates.same_for_all_lanes) return updates[slot];
    Fill(combined_, 0, lanes);
    GatherWords(shared_update_, updates, combined_, slot * kWordBytes, lanes);
    return shared_update_;
  }

  const ScatterTask& task_;
  const TileLayouts& layouts_;
  Words decoded_indices_;
  Words combined_;
  Words shared_update_;
  Bytes mask_;
};

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const SelectTiling& tiling) {
  RunGrid<T, SelectingUpdater<T>>(operands, tiling);
}

}  // namespace ascend_scatter
