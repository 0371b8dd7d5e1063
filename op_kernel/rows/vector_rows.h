// Combines batches of updates into a batch of results on the vector unit. One instruction takes 64
// columns of a whole run, in order, and different runs need no barrier between them.
#pragma once

#include "../contract/rows.h"
#include "../numerics/reductions.h"
#include "../numerics/word_codec.h"
#include "../primitives/pairs.h"
#include "../primitives/word_ops.h"
#include "../runs/values.h"
#include "kernel_operator.h"
#include "runs.h"

namespace ascend_scatter {

// In elements.
struct BatchShape {
  uint32_t pitch;
  uint32_t length;
};

// Combines the part's rows with its run's total. The result replaces the total, or goes to each row
// of `spread`. A repeat may read what the one before wrote only in this form: as its second source,
// with stride 0.
template <typename Word>
SCATTER_INLINE void CombinePart(Reduction reduction, const Words& totals, const Words& updates,
                                const RunPart& part, const BatchShape& shape,
                                const Words* spread = nullptr) {
  const bool into_total = spread == nullptr;
  const auto total = totals.ReinterpretCast<Word>()[part.run * shape.pitch];
  const auto rows = updates.ReinterpretCast<Word>()[part.first * shape.pitch];
  // For a few long rows, one instruction and one barrier per row is quicker.
  if (into_total && part.rows * 4 * kRepeatWords < shape.length) {
    for (uint32_t row = 0; row < part.rows; ++row)
      CombineVectors(reduction, total, rows[row * shape.pitch], total, shape.length);
    return;
  }
  const auto result =
      into_total ? total : spread->ReinterpretCast<Word>()[part.first * shape.pitch];
  const auto step = static_cast<uint8_t>(shape.pitch / kBlockWords);
  const AscendC::BinaryRepeatParams strides(1, 1, 1, into_total ? 0 : step, step, 0);
  for (uint32_t column = 0; column < shape.length; column += kRepeatWords) {
    WithReducer(reduction, RepeatCombiner(), result[column], rows[column], total[column],
                uint64_t{PieceLength(shape.length, column, kRepeatWords)},
                static_cast<uint8_t>(part.rows), strides);
  }
}

struct OnVectorUnit {
  static constexpr HardEvent kLoaded = HardEvent::MTE2_V;
  static constexpr HardEvent kFreed = HardEvent::V_MTE2;
  static constexpr HardEvent kDone = HardEvent::V_MTE3;
};

// For every type that fits a word. With `kGivesTotals`, the results stay words and are not divided.
template <typename T, bool kGivesTotals>
class WordRows : public OnVectorUnit {
  static constexpr bool kInPlace = kGivesTotals || sizeof(T) == kWordBytes;

 public:
  SCATTER_INLINE WordRows(const ScatterTask& task, const BatchShape& shape,
                          const RowReducerBuffers& buffers)
      : task_(task),
        shape_(shape),
        codec_(sizeof(T) == 1 ? buffers.scratch : UbBuffer{}),
        counts_(Allocate<int32_t>(sizeof(T) == 1 ? UbBuffer{} : buffers.scratch)),
        converted_(Allocate<int32_t>(buffers.updates)),
        totals_(Allocate<int32_t>(buffers.totals)) {}

  SCATTER_INLINE const Words& totals() const { return totals_; }
  SCATTER_INLINE const Words& updates() const { return updates_; }

  SCATTER_INLINE void Start(const Bytes& results, uint32_t runs) {
    if (kInPlace) totals_ = results.ReinterpretCast<int32_t>();
    if (task_.include_self) {
      codec_.ToWords(totals_, results, runs * shape_.pitch);
    } else {
      ValueSteps<T>(task_.reduction).FillWithIdentity({totals_, counts_}, runs * shape_.pitch);
    }
  }

  // Returns where the batch's totals must be loaded.
  SCATTER_INLINE Bytes Take(const Bytes& updates, uint32_t rows) {
    updates_ = codec_.UpdatesToWords(converted_, updates, task_, rows * shape_.pitch);
    return updates_.template ReinterpretCast<uint8_t>();
  }

  SCATTER_INLINE void Combine(RunParts& parts) const {
    for (RunPart part = {}; parts.Next(part);) {
      CombinePart<typename WordCodec<T>::Word>(task_.reduction, totals_, updates_, part, shape_);
      if (Divides() && part.ends_run) {
        AscendC::Duplicate(AsFloats(counts_)[part.run * shape_.pitch],
                           static_cast<float>(part.count + (task_.include_self ? 1 : 0)),
                           Signed(shape_.pitch));
      }
    }
    VectorBarrier();
  }

  SCATTER_INLINE void Finish(const Bytes& results, uint32_t runs) const {
    const uint32_t slots = runs * shape_.pitch;
    if (Divides())
      FinishVectors(task_.reduction, AsFloats(totals_), AsFloats(totals_), AsFloats(counts_),
                    slots);
    if (!kInPlace) codec_.ToElements(results, totals_, slots);
  }

 private:
  SCATTER_INLINE bool Divides() const {
    return !kGivesTotals && !Element<T>::kIsInteger && NeedsCount(task_.reduction);
  }

  const ScatterTask& task_;
  const BatchShape& shape_;
  WordCodec<T> codec_;
  Words counts_;
  Words converted_;
  Words totals_;
  Words updates_;
};

// For a sum, maximum or minimum of int64, as arrays of low and of high words.
class PairRows : public OnVectorUnit {
 public:
  SCATTER_INLINE PairRows(const ScatterTask& task, const BatchShape& shape,
                          const RowReducerBuffers& buffers)
      : task_(task), shape_(shape), slots_(WordsIn(buffers.totals) / 2) {
    if (buffers.scratch.blocks == 0) return;  // The scalar unit combines, or nothing does.
    const Words updates = Allocate<int32_t>(buffers.updates);
    const Words totals = Allocate<int32_t>(buffers.totals);
    const Words arrays = Allocate<int32_t>(buffers.scratch);
    updates_ = {updates, updates[slots_]};
    totals_ = {totals, totals[slots_]};
    tools_ = {arrays,
              {arrays[slots_], arrays[2 * slots_], arrays[3 * slots_].ReinterpretCast<uint8_t>()},
              slots_};
    FillRamp(tools_.ramp, slots_, 1);
  }

  SCATTER_INLINE void Start(const Bytes& results, uint32_t runs) {
    total_slots_ = runs * shape_.pitch;
    if (task_.include_self) {
      SplitPairs(totals_, results.ReinterpretCast<int32_t>(), total_slots_, tools_);
    } else {
      ValueSteps<int64_t>(task_.reduction).FillWithIdentity(totals_, total_slots_);
    }
  }

  SCATTER_INLINE Bytes Take(const Bytes& updates, uint32_t rows) {
    joined_ = updates.ReinterpretCast<int32_t>();
    update_slots_ = rows * shape_.pitch;
    return updates;
  }

  SCATTER_INLINE void Combine(RunParts& parts) const {
    SplitPairs(updates_, joined_, update_slots_, tools_);
    if (Picks(task_.reduction)) return Pick(parts);
    // The upper halves of the low words are summed too, which shows how often those have wrapped.
    const Words& carries = tools_.scratch.first;
    const Words& halves = tools_.scratch.second;
    ShiftDown(halves, totals_.low, 16, total_slots_);
    ShiftDown(carries, updates_.low, 16, update_slots_);
    Pass(parts, halves, carries, true);
    Pass(parts, totals_.high, updates_.high, true);
    parts = Pass(parts, totals_.low, updates_.low, true);
    Scale(carries, halves, 0xFFFF0000, total_slots_);
    AddWords(carries, carries, totals_.low, total_slots_);
    ShiftDown(carries, carries, 16, total_slots_);
    AddWords(carries, carries, halves, total_slots_);
    ShiftDown(carries, carries, 16, total_slots_);
    AddWords(totals_.high, totals_.high, carries, total_slots_);
  }

  SCATTER_INLINE void Finish(const Bytes& results, uint32_t /*runs*/) const {
    JoinPairs(results.ReinterpretCast<int32_t>(), totals_.low, slots_, total_slots_, tools_);
  }

 private:
  SCATTER_NOINLINE RunParts Pass(RunParts parts, const Words& totals, const Words& updates,
                                 bool into_totals) const {
    for (RunPart part = {}; parts.Next(part);)
      CombinePart<int32_t>(task_.reduction, totals, updates, part, shape_,
                           into_totals ? nullptr : &updates);
    VectorBarrier();
    return parts;
  }

  // The high words decide first. Then only those low words take part whose high word has won.
  SCATTER_INLINE void Pick(RunParts& parts) const {
    const Words& copy = tools_.scratch.first;
    Offset(copy, totals_.high, 0, total_slots_);
    Pass(parts, totals_.high, updates_.high, true);
    DropLosers(totals_, copy, total_slots_);
    Offset(copy, updates_.high, 0, update_slots_);
    Pass(parts, totals_.high, copy, false);
    DropLosers(updates_, copy, update_slots_);
    parts = Pass(parts, totals_.low, updates_.low, true);
    FlipTopBit(totals_.low, totals_.low, total_slots_);
  }

  // Flips each low word's top bit. Where the high word is not `others`, it becomes the identity.
  SCATTER_NOINLINE void DropLosers(const Pairs& pairs, const Words& others, uint32_t count) const {
    const Scratch& scratch = tools_.scratch;
    ValueSteps<int32_t>(task_.reduction).FillWithIdentity({scratch.second, {}}, count);
    FlipTopBit(pairs.low, pairs.low, count);
    MarkEqual(scratch.mask, pairs.high, others, count);
    Choose(pairs.low, scratch.mask, pairs.low, scratch.second, count);
  }

  const ScatterTask& task_;
  const BatchShape& shape_;
  uint32_t slots_;
  Pairs updates_;
  Pairs totals_;
  RampAndScratch tools_ = {};
  Words joined_;
  uint32_t update_slots_ = 0;
  uint32_t total_slots_ = 0;
};

}  // namespace ascend_scatter
