// Finds the position of each maximum or minimum, while its batch of updates is still in UB.
#pragma once

#include "../contract/rows.h"
#include "../numerics/positions.h"
#include "kernel_operator.h"
#include "runs.h"
#include "vector_rows.h"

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
    mask_ = positions_[2 * batch + kRepeatWords].ReinterpretCast<uint8_t>();
    // A Select's mask must be defined, even for the columns that pad a row.
    Fill(positions_, 0, 2 * batch);
  }

  // One row per update. An earlier launch has written those of a total.
  SCATTER_INLINE Bytes positions() const { return positions_.ReinterpretCast<uint8_t>(); }

  SCATTER_INLINE void SetPosition(uint32_t row, int32_t position) const {
    AscendC::Duplicate(positions_[row * shape_.pitch], position, Signed(shape_.pitch));
  }

  SCATTER_INLINE void Start(const Bytes& results, uint32_t runs) {
    results_ = results.ReinterpretCast<int32_t>();
    Fill(results_, kNoPosition, runs * shape_.pitch);
  }

  // Call this before the parts are combined. If the first goes on with a run, that run's total so
  // far becomes one more row, after the batch.
  SCATTER_INLINE void KeepOldTotal(const RunParts& parts, const Words& totals,
                                   const Words& updates) const {
    if (parts.count == 0) return;
    StartCopy(updates[ExtraRow(parts)], totals[FirstRun(parts)], shape_.pitch);
    Offset(positions_[ExtraRow(parts)], results_[FirstRun(parts)], 0, shape_.pitch);
  }

  // Call this afterwards, with the parts as they were before.
  SCATTER_NOINLINE void Locate(const RunParts& parts, const Words& totals,
                               const Words& updates) const {
    const bool goes_on = parts.count != 0;
    const Words extra = candidates_[ExtraRow(parts)];
    RunParts spreading = parts;
    for (RunPart part = {}; spreading.Next(part);)
      CombinePart<Word>(reduction_, totals, updates, part, shape_, &candidates_);
    if (goes_on) StartCopy(extra, totals[FirstRun(parts)], shape_.pitch);
    VectorBarrier();
    const uint32_t first = (parts.hit - parts.first_hit) * shape_.pitch;
    const uint32_t end =
        goes_on ? ExtraRow(parts) + shape_.pitch : (spreading.hit - parts.first_hit) * shape_.pitch;
    KeepWinners(updates, first, end - first);
    if (goes_on) Offset(results_[FirstRun(parts)], extra, 0, shape_.pitch);
    RunParts picking = parts;
    for (RunPart part = {}; picking.Next(part);)
      CombinePart<int32_t>(Reduction::kMin, results_, candidates_, part, shape_);
    VectorBarrier();
  }

 private:
  SCATTER_INLINE uint32_t FirstRun(const RunParts& parts) const {
    return (parts.run - parts.first_run) * shape_.pitch;
  }
  SCATTER_INLINE uint32_t ExtraRow(const RunParts& parts) const {
    return (parts.end_hit - parts.first_hit) * shape_.pitch;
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
