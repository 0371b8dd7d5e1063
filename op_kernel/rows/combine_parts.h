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

// Where the result of a part goes: into its run's total, or to each of the part's rows in `spread`.
enum class PartResult : uint8_t { kTotal, kSpread };

template <typename Word, PartResult kResult>
class PartCombiner {
  static constexpr bool kSpreads = kResult == PartResult::kSpread;

 public:
  SCATTER_INLINE PartCombiner(const BatchShape& shape, const Words& totals, const Words& updates,
                              const Words& spread)
      : shape_(shape),
        totals_(totals.ReinterpretCast<Word>()),
        updates_(updates.ReinterpretCast<Word>()),
        spread_(spread.ReinterpretCast<Word>()) {}

  template <typename Reducer>
  SCATTER_INLINE void Visit(Reducer reducer, RunParts* parts) const {
    if constexpr (Reducer::kCombines) {
      RunParts local = *parts;
      RunPart singles = {};  // Parts of one row each, which wait to share an instruction.
      for (RunPart part = {}; local.Next(part);) {
        if (!kSpreads && part.rows == 1) {
          if (singles.rows++ == 0) singles = part;
          continue;
        }
        if (singles.rows != 0) CombineSingles(reducer, singles);
        // For a few long rows, one instruction per row is quicker.
        if (!kSpreads && 4 * kRepeatWords * part.rows < shape_.length) {
          CombineByRows(reducer, part);
        } else {
          CombineByColumns(reducer, part);
        }
      }
      if (singles.rows != 0) CombineSingles(reducer, singles);
      *parts = local;
    }
  }

 private:
  SCATTER_INLINE LocalTensor<Word> RowOf(const LocalTensor<Word>& batch, uint32_t row) const {
    return batch[row * shape_.pitch];
  }

  // They follow each other in both batches.
  template <typename Reducer>
  SCATTER_INLINE void CombineSingles(Reducer reducer, RunPart& singles) const {
    const LocalTensor<Word> totals = RowOf(totals_, singles.run);
    reducer.StartCombine(totals, RowOf(updates_, singles.first), totals,
                         Signed(singles.rows * shape_.pitch));
    singles.rows = 0;
  }

  template <typename Reducer>
  SCATTER_INLINE void CombineByRows(Reducer reducer, const RunPart& part) const {
    const LocalTensor<Word> total = RowOf(totals_, part.run);
    for (uint32_t row = part.first; row < part.first + part.rows; ++row)
      reducer.CombineVectors(total, RowOf(updates_, row), total, shape_.length);
  }

  // A repeat may read what the one before wrote only in this form: as its second source, with
  // stride 0.
  template <typename Reducer>
  SCATTER_INLINE void CombineByColumns(Reducer reducer, const RunPart& part) const {
    const LocalTensor<Word> total = RowOf(totals_, part.run);
    const LocalTensor<Word> rows = RowOf(updates_, part.first);
    const LocalTensor<Word> result = kSpreads ? RowOf(spread_, part.first) : total;
    const auto step = static_cast<uint8_t>(shape_.pitch / kBlockWords);
    const AscendC::BinaryRepeatParams strides(1, 1, 1, kSpreads ? step : 0, step, 0);
    const auto repeats = static_cast<uint8_t>(part.rows);
    const uint32_t rest = shape_.length % kRepeatWords;
    const uint32_t whole = shape_.length - rest;
    for (uint32_t column = 0; column != whole; column += kRepeatWords) {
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
  LocalTensor<Word> spread_;
};

// Combines each part with its run's total, and moves `parts` on until a batch is used up.
template <typename Word, PartResult kResult = PartResult::kTotal>
SCATTER_NOINLINE void CombineParts(Reduction reduction, RunParts& parts, const BatchShape& shape,
                                   const Words& totals, const Words& updates, const Words& spread) {
  WithReducer(reduction, PartCombiner<Word, kResult>(shape, totals, updates, spread), &parts);
  VectorBarrier();
}

template <typename Word>
SCATTER_INLINE void CombineParts(Reduction reduction, RunParts& parts, const BatchShape& shape,
                                 const Words& totals, const Words& updates) {
  CombineParts<Word>(reduction, parts, shape, totals, updates, totals);
}

}  // namespace ascend_scatter
