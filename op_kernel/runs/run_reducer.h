// Sorts updates by their keys, and reduces each run of equal keys to one record, all on the vector
// unit. The time hardly depends on how often a key repeats.
#pragma once

#include "../contract/runs.h"
#include "../primitives/buffers.h"
#include "../primitives/pairs.h"
#include "../primitives/ramp.h"
#include "../primitives/sort.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"
#include "values.h"

namespace ascend_scatter {

struct UpdateWords {
  Words words;
  bool in_pairs;  // Two words per slot. If a total needs a count and has none here, it is 1.
};

struct Records {
  Words sentinels;  // One block, which the keys follow in descending order.
  Values values;
  uint32_t count;
  // Buffers that the records do not use. The second scratch array is there only with pairs.
  Words spare;
  Scratch spare_scratch;

  SCATTER_INLINE Words keys() const { return sentinels[kBlockWords]; }
};

template <typename T>
class RunReducer {
 public:
  // Construct this before allocating any other buffer, for the sorter's sake.
  SCATTER_INLINE RunReducer(Reduction reduction, const RunReducerBuffers& buffers)
      : steps_(reduction),
        sorter_(buffers.sort),
        array_words_(WordsIn(buffers.sort.input) / kRecordWords),
        pairs_(Allocate<int32_t>(buffers.pairs)),
        tools_({Allocate<int32_t>(buffers.ramp), AllocateScratch(buffers.scratch),
                WordsIn(buffers.ramp)}) {}

  SCATTER_INLINE void SetUp() const { FillRamp(tools_.ramp, tools_.length, 1); }

  SCATTER_INLINE const ValueSteps<T>& steps() const { return steps_; }
  // Others may use the scratch, except during Reduce.
  SCATTER_INLINE const RampAndScratch& tools() const { return tools_; }
  // Others may use this until they call Reduce.
  SCATTER_INLINE const SortArea& spare() const { return sorter_.spare(); }

  // Where the caller writes `count` keys, each with the slot of its update as the payload.
  SCATTER_INLINE const SortArea& InputFor(uint32_t count) const {
    sorter_.PadLastGroup(count);
    return sorter_.input();
  }

  // With `reduces` false, every update stays a record of its own, in its order within the run.
  SCATTER_INLINE Records Reduce(uint32_t count, const UpdateWords& updates, bool reduces) const {
    const Scratch& scratch = tools_.scratch;
    const SortArea& sorted = sorter_.Sort(count);
    const SortArea& arrays = sorter_.Other(sorted);
    sorter_.Unzip(sorted, count, tools_.ramp, scratch.first);
    const Words keys = arrays.keys[kBlockWords];
    const Values values = {sorted.keys, sorted.payloads};
    FetchValues(values, updates, arrays.payloads, count);

    const bool paired = steps_.paired();
    const Values results =
        paired ? Values{pairs_, pairs_[array_words_]} : Values{arrays.payloads, arrays.payloads};
    const Bytes pair_mask = paired ? pairs_[2 * array_words_].ReinterpretCast<uint8_t>() : Bytes();
    Scale(scratch.first, tools_.ramp, kWordBytes, count);
    if (reduces && steps_.combines())
      ScanRuns(keys, values, count, results, {scratch.second, arrays.payloads, pair_mask});
    MarkResults(arrays.keys, count, reduces);
    steps_.Keep(results, values, scratch.mask, count);
    WriteSentinels(sorted.keys);
    const uint32_t kept = Compact(sorted.keys[kBlockWords], keys, scratch.mask, count);
    return {sorted.keys, results, kept, sorted.payloads, {arrays.keys, arrays.payloads, pair_mask}};
  }

  // The values as they lie in GM. This uses the records' spare scratch.
  SCATTER_INLINE Words Join(const Records& records) const {
    if (!steps_.paired()) return records.values.low;
    JoinPairs(records.spare_scratch.first, pairs_, array_words_, records.count, tools_);
    return records.spare_scratch.first;
  }

 private:
  SCATTER_INLINE void FetchValues(const Values& values, const UpdateWords& updates,
                                  const Words& slots, uint32_t count) const {
    Scale(slots, slots, updates.in_pairs ? kPairBytes : kWordBytes, count);
    if (updates.in_pairs) {
      AscendC::Gather(values.high, updates.words, AsUnsigned(slots), kWordBytes, count);
    } else if (steps_.counted()) {
      AscendC::Duplicate(values.high, 1, Signed(count));
    }
    AscendC::Gather(values.low, updates.words, AsUnsigned(slots), 0, count);
  }

  // Leaves each run's total in its first value. Every round doubles how many later values a total
  // holds, so a float sum is taken as a tree. An operand must start on a block, so short distances
  // need a gather, whose offsets are in the first scratch array.
  SCATTER_INLINE void ScanRuns(const Words& keys, const Values& values, uint32_t all,
                               const Values& totals, const Scratch& pair_scratch) const {
    const Scratch& scratch = tools_.scratch;
    for (uint32_t distance = 1; distance < all; distance *= 2) {
      const uint32_t count = all - distance;
      const bool gathers = distance < kBlockWords;
      if (gathers) GatherWords(scratch.second, keys, scratch.first, distance * kWordBytes, count);
      MarkEqual(scratch.mask, keys, gathers ? scratch.second : keys[distance], count);
      if (Compact(totals.low, keys, scratch.mask, count) == 0) return;
      if (gathers) steps_.Gather(totals, values, scratch.first, distance * kWordBytes, count);
      steps_.Combine(totals, values, gathers ? totals : values.From(distance), pair_scratch, count);
      steps_.Replace(values, scratch.mask, totals, count);
    }
  }

  // A run's result is its first value after a scan. For an overwrite it is the last one.
  SCATTER_INLINE void MarkResults(const Words& sentinels, uint32_t count, bool reduces) const {
    const Scratch& scratch = tools_.scratch;
    const Words keys = sentinels[kBlockWords];
    if (!reduces) return MarkEqual(scratch.mask, keys, keys, count);
    const uint32_t neighbour = steps_.combines() ? kBlockWords - 1 : kBlockWords + 1;
    GatherWords(scratch.second, sentinels, scratch.first, neighbour * kWordBytes, count);
    MarkKeys(scratch.mask, keys, AscendC::CMPMODE::NE, scratch.second, count);
  }

  ValueSteps<T> steps_;
  Sorter sorter_;
  uint32_t array_words_;
  Words pairs_;
  RampAndScratch tools_;
};

}  // namespace ascend_scatter
