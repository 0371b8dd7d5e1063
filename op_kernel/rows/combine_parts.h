// The loop in which the vector unit combines a batch of updates with a batch of totals. One
// instruction takes 64 columns of a whole part, in order. Different runs need no barrier between
// them.
#pragma once

#include "../numerics/reductions.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"
#include "runs.h"

namespace ascend_scatter {

// In elements.
struct BatchShape {
  uint32_t pitch;
  uint32_t length;
};

template <typename Word>
class PartCombiner {
 public:
  SCATTER_INLINE PartCombiner(const BatchShape& shape, const Words& totals, const Words& updates,
                              const Words* spread)
      : shape_(shape),
        totals_(totals.ReinterpretCast<Word>()),
        updates_(updates.ReinterpretCast<Word>()),
        spreads_(spread != nullptr),
        results_(spreads_ ? spread->ReinterpretCast<Word>() : totals_) {}

  template <typename Reducer>
  SCATTER_INLINE void Visit(Reducer reducer, RunParts* parts) const {
    if constexpr (Reducer::kCombines) {
      RunParts local = *parts;
      for (RunPart part = {}; local.Next(part);) {
        // For a few long rows, one instruction per row is quicker.
        if (!spreads_ && (4 * part.rows - 3) * kRepeatWords < shape_.length) {
          CombineByRows(reducer, part);
        } else {
          CombineByColumns(reducer, part);
        }
      }
      *parts = local;
    }
  }

 private:
  template <typename Reducer>
  SCATTER_INLINE void CombineByRows(Reducer reducer, const RunPart& part) const {
    const LocalTensor<Word> total = totals_[part.run * shape_.pitch];
    for (uint32_t row = part.first; row < part.first + part.rows; ++row) {
      if (row != part.first) VectorBarrier();
      reducer.StartCombine(total, updates_[row * shape_.pitch], total, Signed(shape_.length));
    }
  }

  // A repeat may read what the one before wrote only in this form: as its second source, with
  // stride 0.
  template <typename Reducer>
  SCATTER_INLINE void CombineByColumns(Reducer reducer, const RunPart& part) const {
    const LocalTensor<Word> total = totals_[part.run * shape_.pitch];
    const LocalTensor<Word> rows = updates_[part.first * shape_.pitch];
    const LocalTensor<Word> result = results_[(spreads_ ? part.first : part.run) * shape_.pitch];
    const auto step = static_cast<uint8_t>(shape_.pitch / kBlockWords);
    const AscendC::BinaryRepeatParams strides(1, 1, 1, spreads_ ? step : 0, step, 0);
    const auto repeats = static_cast<uint8_t>(part.rows);
    const uint32_t rest = shape_.length % kRepeatWords;
    const uint32_t whole = shape_.length - rest;
    for (uint32_t column = 0; column < whole; column += kRepeatWords) {
      reducer.StartCombine(result[column], rows[column], total[column], uint64_t{kRepeatWords},
                           repeats, strides);
    }
    if (rest != 0)
      reducer.StartCombine(result[whole], rows[whole], total[whole], uint64_t{rest}, repeats,
                           strides);
  }

  BatchShape shape_;
  LocalTensor<Word> totals_;
  LocalTensor<Word> updates_;
  bool spreads_;
  LocalTensor<Word> results_;
};

// Combines each part with its run's total, until a batch is used up. The result replaces the total,
// or goes to each of the part's rows in `spread`. Returns the parts that are left.
template <typename Word>
SCATTER_NOINLINE RunParts CombineParts(Reduction reduction, RunParts parts, const BatchShape& shape,
                                       const Words& totals, const Words& updates,
                                       const Words* spread = nullptr) {
  WithReducer(reduction, PartCombiner<Word>(shape, totals, updates, spread), &parts);
  VectorBarrier();
  return parts;
}

}  // namespace ascend_scatter
