// A tile as the values of records: words, or pairs of them.
#pragma once

#include "../contract/tiles.h"
#include "../numerics/reductions.h"
#include "../primitives/pairs.h"
#include "../primitives/planes.h"
#include "../primitives/word_ops.h"
#include "../runs/values.h"
#include "kernel_operator.h"
#include "word_tile.h"

namespace ascend_scatter {

template <typename T>
class ValueTile : public WordTile<T> {
 public:
  SCATTER_INLINE ValueTile(const ScatterTask& task, const WordTileBuffers& buffers)
      : WordTile<T>(task, buffers), task_(task), steps_(task.reduction, task.finds_positions) {}

  // What will be stored.
  SCATTER_INLINE const Values& results() const { return results_; }
  // What updates are combined with. These are the results, unless old values are left out. They
  // then start as the identity, and each new total is written to the results too.
  SCATTER_INLINE const Values& totals() const { return totals_; }
  SCATTER_INLINE bool has_own_totals() const { return !task_.include_self; }

  SCATTER_INLINE void Open(const Bytes& elements, uint32_t slots, const PairArea& scratch) {
    // The last tile's positions may be stored from any of the arrays, whose places depend on
    // `slots`.
    if (steps_.positioned()) Order<HardEvent::MTE3_V>();
    WordTile<T>::Open(elements, slots);
    used_arrays_ = sizeof(T) < kWordBytes ? 1 : 0;
    if constexpr (ValueSteps<T>::kIsInt64) {
      results_ = NextValues(NextArray());
      for (uint32_t first = 0; first < slots; first += scratch.length) {
        Unzip(results_.low[first], results_.high[first], this->words()[2 * first],
              PieceLength(slots, first, scratch.length), scratch);
      }
    } else {
      results_ = NextValues(this->words());
      if (steps_.counted()) Fill(results_.high, 1, slots);
      if (steps_.positioned()) Fill(results_.high, task_.update_count, slots);
    }
    totals_ = results_;
    if (!has_own_totals()) return;
    totals_ = NextValues(NextArray());
    steps_.FillWithIdentity(totals_, slots);
  }

  // Leaves the result in the elements, ordered before the next store.
  SCATTER_INLINE void Close(const PairArea& scratch, const Bytes& mask) const {
    const bool joins = steps_.paired() && !steps_.positioned();
    for (uint32_t first = 0; joins && first < this->slots(); first += scratch.length) {
      const uint32_t count = PieceLength(this->slots(), first, scratch.length);
      const Values slice = results_.From(first);
      if constexpr (ValueSteps<T>::kIsInt64) {
        Zip(this->words()[2 * first], slice.low, slice.high, count, scratch);
      } else if constexpr (!Element<T>::kIsInteger) {
        Finish(slice, count, scratch.first(), mask);
      }
    }
    WordTile<T>::Close();
  }

 private:
  SCATTER_INLINE uint32_t ArrayWords() const { return RoundUpTo(this->slots(), kTransposedWords); }
  SCATTER_INLINE Words NextArray() { return this->buffer()[used_arrays_++ * ArrayWords()]; }
  SCATTER_INLINE Values NextValues(const Words& low) {
    return {low, steps_.paired() ? NextArray() : low};
  }

  // A value with a count of 1 is left alone, so that an untouched element keeps its bits.
  SCATTER_INLINE void Finish(const Values& values, uint32_t count, const Words& quotients,
                             const Bytes& mask) const {
    MarkAgainst(mask, values.high, AscendC::CMPMODE::EQ, 1, count);
    ConvertToNearest(AsFloats(quotients), values.high, count);
    FinishVectors(task_.reduction, AsFloats(quotients), AsFloats(values.low), AsFloats(quotients),
                  count);
    Choose(values.low, mask, values.low, quotients, count);
  }

  const ScatterTask& task_;
  ValueSteps<T> steps_;
  Values results_;
  Values totals_;
  uint32_t used_arrays_ = 0;
};

}  // namespace ascend_scatter
