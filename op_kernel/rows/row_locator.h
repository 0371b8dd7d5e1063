// Finds the position of each maximum or minimum, while its batch of updates is still in UB.
#pragma once

#include "../contract/rows.h"
#include "../numerics/positions.h"
#include "combine_parts.h"
#include "kernel_operator.h"
#include "row_array.h"
#include "runs.h"

namespace ascend_scatter {

template <typename Word>
class RowLocator {
 public:
  SCATTER_INLINE RowLocator(Reduction reduction, const BatchShape& shape, uint32_t rows,
                            UbBuffer buffer)
      : reduction_(reduction), shape_(shape), positions_(Allocate<int32_t>(buffer)) {
    if (buffer.blocks == 0) return;
    const uint32_t batch = (rows + 1) * shape.pitch;
    candidates_ = positions_[batch];
    mask_ = positions_[2 * (batch + kRepeatWords)].ReinterpretCast<uint8_t>();
  }

  // One row per update. An earlier launch has written those of a total.
  SCATTER_INLINE Bytes positions() const { return positions_.ReinterpretCast<uint8_t>(); }

  // Brcb fills a block with each hit's position. The maximum of that block and itself, with stride
  // 0, copies it into every block of the row. Combining the batch adds the barrier.
  SCATTER_INLINE void SetPositions(const RowNumbers& hits) const {
    const uint32_t skipped = hits.first % kBlockWords;  // Brcb must start on a block.
    AscendC::Brcb(candidates_, hits.list[hits.first - skipped],
                  static_cast<uint8_t>(PieceCount(skipped + hits.count, kBlockWords)),
                  AscendC::BrcbRepeatParams(1, 8));
    VectorBarrier();
    const Words blocks = candidates_[skipped * kBlockWords];
    const AscendC::BinaryRepeatParams strides(
        1, 0, 0, static_cast<uint8_t>(shape_.pitch / kBlockWords), 1, 1);
    for (uint32_t column = 0; column < shape_.length; column += kRepeatWords) {
      AscendC::Max(positions_[column], blocks, blocks,
                   uint64_t{PieceLength(shape_.length, column, kRepeatWords)},
                   static_cast<uint8_t>(hits.count), strides);
    }
  }

  SCATTER_INLINE void Start(const Bytes& results, uint32_t runs) {
    results_ = results.ReinterpretCast<int32_t>();
    Fill(results_, kNoPosition, runs * shape_.pitch);
  }

  // Moves the parts on, until a batch is used up. If the first part goes on with a run, that run's
  // total so far becomes one more row, after the batch.
  SCATTER_NOINLINE void CombineAndLocate(RunParts& parts, const Words& totals,
                                         const Words& updates) const {
    const RunParts before = parts;
    if (before.in_run) {
      StartCopy(updates[ExtraRow(before)], totals[FirstRun(before)], shape_.pitch);
      Offset(positions_[ExtraRow(before)], results_[FirstRun(before)], 0, shape_.pitch);
    }
    CombineParts<Word>(reduction_, parts, shape_, totals, updates);
    Locate(before, totals, updates);
  }

 private:
  SCATTER_INLINE void Locate(RunParts parts, const Words& totals, const Words& updates) const {
    const Words extra = candidates_[ExtraRow(parts)];
    if (parts.in_run) StartCopy(extra, totals[FirstRun(parts)], shape_.pitch);
    RunParts after = parts;
    CombineParts<Word, PartResult::kSpread>(reduction_, after, shape_, totals, updates,
                                            candidates_);
    const uint32_t first = parts.hits.done * shape_.pitch;
    const uint32_t end =
        parts.in_run ? ExtraRow(parts) + shape_.pitch : after.hits.done * shape_.pitch;
    KeepWinners(updates, first, end - first);
    if (parts.in_run) Offset(results_[FirstRun(parts)], extra, 0, shape_.pitch);
    CombineParts<int32_t>(Reduction::kMin, parts, shape_, results_, candidates_);
  }

  SCATTER_INLINE uint32_t FirstRun(const RunParts& parts) const {
    return parts.runs.done * shape_.pitch;
  }
  SCATTER_INLINE uint32_t ExtraRow(const RunParts& parts) const {
    return parts.hits.count * shape_.pitch;
  }

  // The candidates hold each row's total. They become the row's position, or none if it has lost.
  SCATTER_INLINE void KeepWinners(const Words& updates, uint32_t first, uint32_t count) const {
    const Words values = updates[first];
    const Words candidates = candidates_[first];
    const Winners<Word> winners = {values, mask_, count};
    winners.MarkEqualTo(candidates);
    Fill(candidates, kNoPosition, count);
    winners.Pick(candidates, positions_[first], candidates);
  }

  Reduction reduction_;
  const BatchShape& shape_;
  Words positions_;
  Words candidates_;
  Bytes mask_;
  Words results_;
};

}  // namespace ascend_scatter
