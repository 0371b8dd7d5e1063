// Copies an operand to other strides. DMA moves each piece along whichever of its two axes is
// contiguous in GM, and one Gather turns it in UB. Unlike the transposing instructions, Gather
// needs no whole blocks, so very short rows are as cheap as long ones.
#pragma once

#include <type_traits>

#include "../contract/strategies/transposed.h"
#include "../primitives/layout.h"
#include "../primitives/operands.h"
#include "../primitives/slot_table.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T>
class Transposer {
 public:
  SCATTER_INLINE explicit Transposer(const TransposeTiling& tiling)
      : tiling_(tiling),
        sources_(tiling.buffers.sources),
        results_(tiling.buffers.results),
        offsets_(Allocate<int32_t>(tiling.buffers.offsets)),
        scratch_(AllocateScratch(tiling.buffers.scratch)) {
    FillOffsets(WordsIn(tiling.buffers.offsets));
  }

  SCATTER_INLINE void Copy(GM_ADDR result, GM_ADDR source, int64_t job) {
    Piece piece = {};
    for (uint32_t rank = 0; rank < tiling_.rank; ++rank) {
      const TransposeAxis& axis = tiling_.axes[rank];
      const int64_t first = job % PieceCount(axis.extent, axis.piece) * axis.piece;
      job /= PieceCount(axis.extent, axis.piece);
      source += first * axis.source_stride * int64_t{sizeof(T)};
      result += first * axis.result_stride * int64_t{sizeof(T)};
      if (rank == 0) piece.lanes = PieceLength(axis.extent, first, axis.piece);
      if (rank == 1) piece.positions = PieceLength(axis.extent, first, axis.piece);
    }
    const TransposeAxis* axes = tiling_.axes;
    const Bursts in =
        BurstsOf(tiling_.source, piece, axes[0].source_stride, axes[1].source_stride, sizeof(T));
    const Bursts out =
        BurstsOf(tiling_.result, piece, axes[0].result_stride, axes[1].result_stride, sizeof(T));
    Load(sources_.front(), source, in);
    Order<HardEvent::MTE2_V>();
    // V_MTE2 and MTE3_V come before this piece's Gather and store. So the next piece waits only for
    // the previous one, whose buffers it takes.
    Order<HardEvent::V_MTE2>();
    Turn(UbSpanBytes(in), UbSpanBytes(out));
    Order<HardEvent::MTE3_V>();
    Order<HardEvent::V_MTE3>();
    Store(result, results_.front(), out);
    sources_.Swap();
    results_.Swap();
  }

 private:
  // Gather moves 16 or 32 bits. So a byte goes as a half, and an int64 as two words.
  using Unit = std::conditional_t<sizeof(T) <= 2, int16_t, int32_t>;
  static constexpr uint32_t kUnits = sizeof(T) == 8 ? 2 : 1;

  // For each unit of the result, its offset in the source.
  SCATTER_INLINE void FillOffsets(uint32_t count) const {
    UbLayout layout = tiling_.result;
    layout.burst_pitch *= kUnits;
    SlotSteps steps = {LanePitch(tiling_.source) * kUnits * uint32_t{sizeof(Unit)},
                       AxisPitch(tiling_.source) * kUnits * uint32_t{sizeof(Unit)}};
    const uint32_t last = (tiling_.axes[0].piece - 1) * steps.per_lane + (kUnits - 1) * kWordBytes +
                          (tiling_.axes[1].piece - 1) * steps.per_position;
    uint32_t& within_burst = layout.bursts_along_axis ? steps.per_position : steps.per_lane;
    within_burst /= kUnits;
    FillSlotTable(offsets_, scratch_, {layout, 0, static_cast<uint16_t>(count)}, steps);
    if constexpr (kUnits == 2) {
      // A high word lies one word after its low word, and not half way to the next int64.
      Order<HardEvent::V_S>();
      for (uint32_t i = 0; i < kBlockWords; ++i)
        scratch_.first.SetValue(i, Signed(i % 2 * (kWordBytes - within_burst)));
      ExtendFirstBlock(scratch_.first, count, 0);
      AddWords(offsets_, offsets_, scratch_.first, count);
    }
    AtMost(offsets_, Signed(last), count);
  }

  SCATTER_INLINE void Turn(uint32_t source_bytes, uint32_t result_bytes) const {
    if constexpr (sizeof(T) == 1) {
      const LocalTensor<half> before = scratch_.first.ReinterpretCast<half>();
      const LocalTensor<half> after = scratch_.second.ReinterpretCast<half>();
      ConvertExactly(before, sources_.front(), source_bytes);
      AscendC::Gather(after, before, AsUnsigned(offsets_), 0, result_bytes);
      VectorBarrier();
      ConvertExactly(results_.front(), after, result_bytes);
    } else {
      AscendC::Gather(results_.front().ReinterpretCast<Unit>(),
                      sources_.front().ReinterpretCast<Unit>(), AsUnsigned(offsets_), 0,
                      result_bytes / uint32_t{sizeof(Unit)});
    }
  }

  const TransposeTiling& tiling_;
  DoubleBuffer sources_;
  DoubleBuffer results_;
  Words offsets_;
  Scratch scratch_;
};

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const TransposeTiling& tiling) {
  Transposer<T> transposer(tiling);
  for (int64_t job = AscendC::GetBlockIdx(); job < tiling.job_count; job += AscendC::GetBlockNum())
    transposer.Copy(operands.input, operands.updates, job);
}

}  // namespace ascend_scatter
