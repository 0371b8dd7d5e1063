// The select strategy, for a short axis. It takes one position of many lanes at a time, and Select
// puts the updates in where a mask says. Its two kernels differ in how they make that mask.
#pragma once

#include <type_traits>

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

// For lanes that lie side by side. The indices are compared with each place on the axis in turn.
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
  SCATTER_INLINE void Begin(const Chunk& /*chunk*/, const Interval& /*window*/) const {
    Order<HardEvent::V_MTE2>();
  }
  SCATTER_INLINE void Prepare() const {}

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
    if (task_.traps) TrapIfOffAxis(mask_, combined_, {indices, lanes, lanes}, task_.target_length);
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

// For overwriting contiguous lanes. Each index picks its lane's mask from a table, in which mask i
// has only bit i - 1 set. A bad index may set a bit past the end of its lane, which is not stored.
template <typename T>
class TableUpdater {
 public:
  static constexpr bool kFindsPositions = false;

  SCATTER_INLINE TableUpdater(const ScatterTask& task, const TileLayouts& layouts,
                              const TableUpdaterBuffers& buffers)
      : task_(task),
        layouts_(layouts),
        most_lanes_(WordsIn(buffers.offsets)),
        table_(Allocate<int32_t>(buffers.table)),
        table_offsets_(Allocate<int32_t>(buffers.table_offsets)),
        on_axis_(Allocate<uint8_t>(buffers.on_axis)),
        index_ramp_(Allocate<int32_t>(buffers.index_ramp)),
        update_ramp_(Allocate<int32_t>(buffers.update_ramp)),
        offsets_(Allocate<int32_t>(buffers.offsets)),
        updates_(Allocate<Float>(buffers.updates)),
        masks_(Allocate<uint32_t>(buffers.masks)),
        update_blocks_(Allocate<Float>(buffers.update_blocks)) {}

  SCATTER_INLINE void SetUp() const {
    FillTable();
    FillRamp(index_ramp_, most_lanes_, LanePitch(layouts_.indices.layout) * kWordBytes);
    FillRamp(update_ramp_, most_lanes_, LanePitch(layouts_.updates) * kElementBytes);
    Fill(offsets_, 0, most_lanes_);  // Gatherb reads whole blocks of offsets.
  }

  SCATTER_INLINE void Begin(const Chunk& /*chunk*/, const Interval& /*window*/) const {
    Order<HardEvent::V_MTE2>();
  }
  SCATTER_INLINE void Prepare() const {}

  SCATTER_INLINE void Open(const Bytes& elements, uint32_t /*slots*/) {
    tile_ = elements.ReinterpretCast<Float>();
  }

  SCATTER_INLINE void Apply(const Chunk& chunk, const Interval& window) const {
    const uint32_t slots = chunk.index_slots;
    const Indices indices = chunk.Decode(table_offsets_, task_);
    if (task_.traps) {
      const bool decodes = task_.index_bytes != kWordBytes || task_.wraps;
      const Words spare = decodes ? chunk.indices.ReinterpretCast<int32_t>() : table_offsets_;
      TrapIfOffAxis(on_axis_, spare, indices, task_.target_length);
    }
    Offset(table_offsets_, indices.words, 1 - window.first, slots);
    Clamp(table_offsets_, table_offsets_, {0, kTableMasks - 1}, slots);
    Scale(table_offsets_, table_offsets_, kBlockBytes, slots);
    for (uint32_t position = 0; position < chunk.size.positions; ++position) {
      AscendC::Gather(updates_, chunk.updates.ReinterpretCast<Float>(), AsUnsigned(update_ramp_),
                      position * AxisPitch(layouts_.updates) * kElementBytes, chunk.size.lanes);
      GatherWords(offsets_, table_offsets_, index_ramp_,
                  position * AxisPitch(layouts_.indices.layout) * kWordBytes, chunk.size.lanes);
      PutUpdates(chunk.size.lanes);
    }
  }

  SCATTER_INLINE void Close() const { Order<HardEvent::V_MTE3>(); }

 private:
  // Select takes no integers, but it only moves bits.
  using Float = std::conditional_t<sizeof(T) == kWordBytes, float, half>;
  static constexpr uint32_t kElementBytes = sizeof(T);
  static constexpr uint32_t kBlockElements = kBlockBytes / kElementBytes;
  static constexpr uint16_t kLaneRepeats = kMaskBits / (8 * kBlockElements);

  // The 32 masks that have their bit in the same word are shifted copies of the first of them.
  SCATTER_INLINE void FillTable() const {
    constexpr uint32_t kWordsOf32Masks = 32 * kBlockWords;
    const LocalTensor<uint32_t> masks = AsUnsigned(table_)[kBlockWords];
    Fill(table_, 0, kTableMasks * kBlockWords);
    Order<HardEvent::V_S>();
    for (uint32_t word = 0; word < kBlockWords; ++word)
      masks.SetValue(word * kWordsOf32Masks + word, 1U);
    Order<HardEvent::S_V>();
    for (uint32_t done = 1; done < 32; done *= 2) {
      for (uint32_t word = 0; word < kBlockWords; ++word) {
        const LocalTensor<uint32_t> copies = masks[word * kWordsOf32Masks];
        AscendC::ShiftLeft(copies[done * kBlockWords], copies, done, Signed(done * kBlockWords));
      }
      VectorBarrier();
    }
  }

  // Brcb fills a block for each repeat of the tile. Select reads it eight times, with stride 0.
  SCATTER_INLINE void PutUpdates(uint32_t lanes) const {
    const auto eights = static_cast<uint8_t>(PieceCount(lanes, 8));
    AscendC::Gatherb(masks_, AsUnsigned(table_), AsUnsigned(offsets_), eights, {1, 8});
    for (uint32_t repeat = 0; repeat < kLaneRepeats; ++repeat) {
      AscendC::Brcb(update_blocks_[repeat * kBlockElements], updates_, eights,
                    {kLaneRepeats, 8 * kLaneRepeats});
    }
    VectorBarrier();
    AscendC::Select(tile_, masks_, update_blocks_, tile_, AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE,
                    uint64_t{8 * kBlockElements}, static_cast<uint8_t>(lanes * kLaneRepeats),
                    {1, 0, 1, 8, 1, 8});
  }

  const ScatterTask& task_;
  const TileLayouts& layouts_;
  uint32_t most_lanes_;
  Words table_;
  Words table_offsets_;
  Bytes on_axis_;
  Words index_ramp_;
  Words update_ramp_;
  Words offsets_;
  LocalTensor<Float> updates_;
  LocalTensor<uint32_t> masks_;
  LocalTensor<Float> update_blocks_;
  LocalTensor<Float> tile_;
};

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const SelectTiling& tiling) {
  RunGrid<T, SelectingUpdater<T>>(operands, tiling);
}

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const SelectByTableTiling& tiling) {
  RunGrid<T, TableUpdater<T>>(operands, tiling);
}

}  // namespace ascend_scatter
