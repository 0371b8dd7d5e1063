// Reduces batches of rows on the vector unit. Start takes the old rows, Take a batch of updates,
// Combine its parts, and Finish gives the results.
#pragma once

#include "../contract/rows.h"
#include "../numerics/reductions.h"
#include "../numerics/word_codec.h"
#include "../primitives/pairs.h"
#include "../primitives/word_ops.h"
#include "../runs/values.h"
#include "combine_parts.h"
#include "kernel_operator.h"
#include "runs.h"

namespace ascend_scatter {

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

  SCATTER_INLINE void Combine(RunParts& parts, RunCounter& /*counter*/) const {
    CombineParts<typename WordCodec<T>::Word>(task_.reduction, parts, shape_, totals_, updates_);
  }

  SCATTER_INLINE void Finish(const Bytes& results, uint32_t runs, RunCounter& counter) const {
    if constexpr (!kGivesTotals && !Element<T>::kIsInteger) {
      if (NeedsCount(task_.reduction)) Divide(runs, counter);
    }
    if (!kInPlace) codec_.ToElements(results, totals_, runs * shape_.pitch);
  }

 private:
  SCATTER_INLINE void Divide(uint32_t runs, RunCounter& counter) const {
    const LocalTensor<float> counts = AsFloats(counts_);
    const int32_t pitch = Signed(shape_.pitch);
    const uint32_t slots = runs * shape_.pitch;
    for (uint32_t slot = 0; slot < slots; slot += shape_.pitch)
      AscendC::Duplicate(counts[slot], static_cast<float>(counter.Next()), pitch);
    VectorBarrier();
    FinishVectors(task_.reduction, AsFloats(totals_), AsFloats(totals_), counts, slots);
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

  SCATTER_INLINE void Combine(RunParts& parts, RunCounter& /*counter*/) const {
    SplitPairs(updates_, joined_, update_slots_, tools_);
    if (Picks(task_.reduction)) return Pick(parts);
    // The upper halves of the low words are summed too, which shows how often those have wrapped.
    const Words& carries = tools_.scratch.first;
    const Words& halves = tools_.scratch.second;
    ShiftDown(halves, totals_.low, 16, total_slots_);
    ShiftDown(carries, updates_.low, 16, update_slots_);
    Pass(parts, halves, carries);
    Pass(parts, totals_.high, updates_.high);
    parts = Pass(parts, totals_.low, updates_.low);
    Scale(carries, halves, 0xFFFF0000, total_slots_);
    AddWords(carries, carries, totals_.low, total_slots_);
    ShiftDown(carries, carries, 16, total_slots_);
    AddWords(carries, carries, halves, total_slots_);
    ShiftDown(carries, carries, 16, total_slots_);
    AddWords(totals_.high, totals_.high, carries, total_slots_);
  }

  SCATTER_INLINE void Finish(const Bytes& results, uint32_t /*runs*/,
                             RunCounter& /*counter*/) const {
    JoinPairs(results.ReinterpretCast<int32_t>(), totals_.low, slots_, total_slots_, tools_);
  }

 private:
  // Returns the parts that are left.
  SCATTER_INLINE RunParts Pass(RunParts parts, const Words& totals, const Words& updates) const {
    CombineParts<int32_t>(task_.reduction, parts, shape_, totals, updates);
    return parts;
  }

  // The high words decide first. Then only those low words take part whose high word has won.
  SCATTER_INLINE void Pick(RunParts& parts) const {
    const Words& copy = tools_.scratch.first;
    Offset(copy, totals_.high, 0, total_slots_);
    Pass(parts, totals_.high, updates_.high);
    DropLosers(totals_, copy, total_slots_);
    Offset(copy, updates_.high, 0, update_slots_);
    RunParts spreading = parts;
    CombineParts<int32_t, PartResult::kSpread>(task_.reduction, spreading, shape_, totals_.high,
                                               copy, copy);
    DropLosers(updates_, copy, update_slots_);
    parts = Pass(parts, totals_.low, updates_.low);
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
