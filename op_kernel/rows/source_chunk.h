// The sources and the weights of one chunk of a call that gathers. From here on, a hit carries its
// source in place of its position, so the row writer loads it like any other update.
//
// A hit has room for only one weight. If each head has its own, that word is the hit's position,
// and the weights are loaded later.
#pragma once

#include "../contract/rows.h"
#include "../primitives/indices.h"
#include "../primitives/operands.h"
#include "../primitives/pairs.h"
#include "../primitives/planes.h"
#include "hit_list.h"
#include "kernel_operator.h"

namespace ascend_scatter {

SCATTER_INLINE bool Gathers(const ScatterTask& task) { return task.gathering.index_bytes != 0; }

class SourceChunk {
 public:
  SCATTER_INLINE SourceChunk(const Operands& operands, const ScatterTask& task,
                             const SourceBuffers& buffers)
      : operands_(operands), task_(task) {
    if (buffers.table.blocks == 0) return;
    table_.low = Allocate<int32_t>(buffers.table);
    spare_.low = Allocate<int32_t>(buffers.spare);
    valid_ = Allocate<uint8_t>(buffers.mask);
    if (!Weighs()) return;
    length_ = WordsIn(buffers.table) / 2;
    table_.high = table_.low[length_];
    spare_.high = spare_.low[length_];
  }

  // Returns a mask of the sources that are on their axis, or null if the core has trapped at any
  // other.
  SCATTER_NOINLINE const Bytes* Fetch(int64_t start, uint32_t count, const Words& ramp) const {
    const ScatterGathering& gathering = task_.gathering;
    const uint32_t bytes = gathering.index_bytes;
    const int32_t length = task_.numbers.source_rows;
    const Words& sources = table_.low;
    const Bytes raw = (bytes == kWordBytes ? sources : spare_.low).ReinterpretCast<uint8_t>();
    Order<HardEvent::V_MTE2>();
    Load(raw, operands_.sources + start * bytes, count * bytes);
    if (gathering.weights == Weights::kPerRow)
      Load(table_.high.ReinterpretCast<uint8_t>(), operands_.weights + start * kWordBytes,
           count * kWordBytes);
    if (gathering.weights == Weights::kPerHead)
      Offset(table_.high, ramp, static_cast<int32_t>(start), count);
    Order<HardEvent::MTE2_V>();
    IndicesAsInt32(sources, raw, bytes, count);
    if (gathering.wraps) WrapNegative(sources, sources, spare_.low, length, count);
    MarkInRange(valid_, spare_.low, sources, {0, length - 1}, count);
    if (!gathering.traps) return &valid_;
    TrapUnlessAllMarked(spare_.low, valid_, {sources, count, count});
    return nullptr;
  }

  // The same for a chunk's candidates, which then name their sources.
  SCATTER_INLINE void FetchFor(Candidates& candidates, const Words& ramp) const {
    const Bytes* valid = Fetch(candidates.first_position, candidates.count, ramp);
    if (valid != nullptr && candidates.owned != nullptr) {
      KeepMarksOf(*candidates.owned, *valid, candidates.count);
    } else if (valid != nullptr) {
      candidates.owned = valid;
    }
    candidates.positions = table_.low;
    candidates.first_position = 0;
    candidates.weights = table_.high;
  }

  // The source and the weight at each of `places` in the chunk. A negative word names a total, and
  // stays as it is. The result is valid until the next call. The first scratch array and the mask
  // are overwritten.
  SCATTER_NOINLINE const Pairs& At(const Words& places, uint32_t count,
                                   const Scratch& scratch) const {
    const Words& offsets = scratch.first;
    AscendC::Maxs(offsets, places, 0, Signed(count));
    VectorBarrier();
    MarkEqual(scratch.mask, offsets, places, count);
    Scale(offsets, offsets, kWordBytes, count);
    if (Weighs()) AscendC::Gather(spare_.high, table_.high, AsUnsigned(offsets), 0, count);
    GatherWords(spare_.low, table_.low, offsets, 0, count);
    Choose(spare_.low, scratch.mask, spare_.low, places, count);
    return spare_;
  }

  // The same as the values of records. This uses the chunk up.
  SCATTER_INLINE const Words& ValuesAt(const Words& places, uint32_t count,
                                       const Scratch& scratch) const {
    At(places, count, scratch);
    if (Weighs()) Zip(spare_.low, spare_.low, spare_.high, count, {table_.low, length_});
    return spare_.low;
  }

 private:
  SCATTER_INLINE bool Weighs() const { return task_.gathering.weights != Weights::kNone; }

  const Operands& operands_;
  const ScatterTask& task_;
  Pairs table_;  // Sources and weights.
  Pairs spare_;
  Bytes valid_;
  uint32_t length_ = 0;  // Of each array, with weights.
};

}  // namespace ascend_scatter
