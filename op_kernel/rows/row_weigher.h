// Multiplies a batch of gathered rows by their weights, in float32. Brcb fills a block with each
// weight. A multiplication with block stride 0 then takes 64 columns of every row at once.
#pragma once

#include "../contract/rows.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"
#include "row_array.h"
#include "strips.h"

namespace ascend_scatter {

class RowWeigher {
 public:
  SCATTER_INLINE RowWeigher(const Operands& operands, const ScatterTask& task,
                            const RowBatchLayout& layout, const RowWeigherBuffers& buffers)
      : weights_(operands.weights), task_(task), layout_(layout) {
    if (buffers.blocks.blocks == 0) return;
    heads_ = Allocate<int32_t>(buffers.heads);
    blocks_ = Allocate<int32_t>(buffers.blocks);
  }

  // `hits` has the word that each row of the batch carries for its weight.
  SCATTER_INLINE void Weigh(const LocalTensor<float>& batch, const Strip& strip,
                            const RowNumbers& hits) const {
    if (task_.gathering.weights == Weights::kPerHead) return WeighHeads(batch, strip, hits);
    const uint32_t skipped = hits.first % kBlockWords;  // Brcb must start on a block.
    Spread(hits.list[hits.first - skipped], skipped + hits.count);
    Multiply(batch, strip.length, hits.count, skipped, 1);
    VectorBarrier();
  }

 private:
  // A strip is some pieces that are one head each, or else it lies within one head.
  SCATTER_INLINE void WeighHeads(const LocalTensor<float>& batch, const Strip& strip,
                                 const RowNumbers& positions) const {
    const uint32_t columns = layout_.pieces.length > 1 ? layout_.pieces.pitch : strip.length;
    const uint32_t heads = strip.length / columns;
    const uint32_t pitch = RoundUpTo(heads, kBlockWords);
    LoadRows(heads_.ReinterpretCast<uint8_t>(),
             PlainRows(weights_ + strip.lane / task_.dims[0].extent * kWordBytes,
                       task_.dims[1].extent * kWordBytes, heads, pitch, kWordBytes),
             positions);
    Order<HardEvent::MTE2_V>();
    Spread(heads_, positions.count * pitch);
    for (uint32_t head = 0; head < heads; ++head)
      Multiply(batch[head * columns], columns, positions.count, head, pitch);
    VectorBarrier();
  }

  SCATTER_INLINE void Spread(const Words& weights, uint32_t count) const {
    constexpr uint32_t kMostAtOnce = UINT8_MAX * kBlockWords;
    for (uint32_t first = 0; first < count; first += kMostAtOnce) {
      const int64_t repeats = PieceCount(PieceLength(count, first, kMostAtOnce), kBlockWords);
      AscendC::Brcb(blocks_[first * kBlockWords], weights[first], static_cast<uint8_t>(repeats),
                    AscendC::BrcbRepeatParams(1, 8));
    }
    VectorBarrier();
  }

  // Row r takes the weight in block `first + r * step`.
  SCATTER_INLINE void Multiply(const LocalTensor<float>& batch, uint32_t columns, uint32_t rows,
                               uint32_t first, uint32_t step) const {
    const LocalTensor<float> weights = AsFloats(blocks_)[first * kBlockWords];
    const auto pitch = static_cast<uint8_t>(layout_.pitch / kBlockWords);
    const AscendC::BinaryRepeatParams strides(1, 1, 0, pitch, pitch, static_cast<uint8_t>(step));
    for (uint32_t column = 0; column < columns; column += kRepeatWords) {
      AscendC::Mul(batch[column], batch[column], weights,
                   uint64_t{PieceLength(columns, column, kRepeatWords)}, static_cast<uint8_t>(rows),
                   strides);
    }
  }

  GM_ADDR weights_;
  const ScatterTask& task_;
  const RowBatchLayout& layout_;
  Words heads_;
  Words blocks_;
};

}  // namespace ascend_scatter
