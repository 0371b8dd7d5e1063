// Sorts records by their keys, and reduces each run of equal keys to one record, all on the vector
// unit. The time hardly depends on how often a key repeats.
#pragma once

#include "../contract/ub.h"
#include "../primitives/buffers.h"
#include "../primitives/planes.h"
#include "../primitives/sort.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"
#include "scan.h"
#include "values.h"

namespace ascend_scatter {

struct Records {
  Words keys;  // Ascending.
  Values values;
  uint32_t count;
  // Arrays that the records do not use. The last three are there only with pairs.
  Words spare;
  Values spare_values;
  Scratch pair_scratch;
};

// What is to be sorted. The keys and the payloads are in the sorter's input.
struct SortInput {
  uint32_t slots;    // With padding.
  uint32_t records;  // No more than this many slots hold a record.
  // Each payload is the byte offset of a low word in `held_pairs`, and its high word is so many
  // bytes further. With 0, the payload is the value, and if that needs a count, the count is 1.
  uint32_t pair_distance;
};

template <typename T>
class RunReducer {
 public:
  // Construct this before allocating any other buffer, for the sorter's sake.
  SCATTER_INLINE RunReducer(const ValueSteps<T>& steps, const RunReducerBuffers& buffers)
      : steps_(steps),
        sorter_(buffers.sort),
        pairs_(Allocate<int32_t>(buffers.pairs)),
        held_(steps.paired() ? PairArea(pairs_[2 * input().length], input().length) : input()),
        offsets_(Allocate<int32_t>(buffers.offsets)),
        offset_count_(WordsIn(buffers.offsets)),
        masks_(Allocate<uint8_t>(buffers.masks)),
        mask_bytes_(buffers.masks.blocks / kRunMasks * kBlockBytes) {}

  SCATTER_INLINE void SetUp() const { FillRamp(offsets_, offset_count_, kWordBytes); }

  SCATTER_INLINE const ValueSteps<T>& steps() const { return steps_; }
  SCATTER_INLINE const Words& offsets() const { return offsets_; }
  SCATTER_INLINE const PairArea& input() const { return sorter_.input(); }
  SCATTER_INLINE const Words& held_pairs() const { return held_.words; }
  // With pairs, others may use this after Reduce.
  SCATTER_INLINE const PairArea& pair_area() const { return held_; }
  // Others may use this until they start a sort.
  SCATTER_INLINE Scratch scratch() const {
    return {sorter_.Other(input()).first(), sorter_.Other(input()).second(), masks_};
  }

  SCATTER_INLINE void StartSort(const SortInput& what, uint32_t sections) {
    what_ = {RoundUpTo(what.slots, kSortRepeat), what.records, what.pair_distance};
    if (what.slots != 0) sorted_ = &sorter_.Sort(what.slots, sections);
  }

  SCATTER_INLINE void StartMerge(const SortInput& what, const SortedLists& lists) {
    what_ = what;
    sorted_ = &sorter_.Merge(what.slots, lists);
  }

  // With `reduces` false, every update stays a record of its own, in its order within the run.
  SCATTER_INLINE Records Reduce(bool reduces) const {
    Records records = {};
    records.spare = sorted_->first();
    if (what_.slots == 0) return records;
    const PairArea& planes = spare();
    if (what_.slots != Slots()) {
      Fill(sorted_->words[what_.slots * kRecordWords], kPaddingKey,
           (Slots() - what_.slots) * kRecordWords);
    }
    PairsToPlanes(planes, sorted_->words, Slots());
    MarkLastOfRuns(planes.first(), reduces);
    const bool keeps_all = AreFirstMarked();
    records.keys = keeps_all ? sorted_->second() : sorted_->first();
    records.spare = keeps_all ? sorted_->first() : sorted_->second();
    records.count =
        keeps_all ? what_.records : Compact(records.keys, records.spare, masks_, Slots());
    if (records.count == 0) return records;

    FetchValues(records, planes.second());
    if (reduces && steps_.combines() && records.count != what_.records) {
      const RunScan<T> scan = {steps_,
                               planes.first(),
                               records.values,
                               Width(),
                               offsets_,
                               {records.spare, records.spare_values.high},
                               masks_[mask_bytes_],
                               records.pair_scratch};
      scan.Run();
    }
    records.spare_values.low = planes.first();
    KeepMarked(records.values.low, records.spare, keeps_all);
    if (steps_.paired()) KeepMarked(records.values.high, records.spare, keeps_all);
    return records;
  }

  // The values as they lie in GM. Of the spare arrays, only the first stays free.
  SCATTER_INLINE Words Join(const Records& records) const {
    if (!steps_.paired() || records.count == 0) return records.values.low;
    Zip(spare().words, records.values.low, records.values.high, records.count, pair_area());
    return spare().words;
  }

 private:
  SCATTER_INLINE const PairArea& spare() const { return sorter_.Other(*sorted_); }
  SCATTER_INLINE uint32_t Width() const { return PlaneWidth(what_.slots); }
  SCATTER_INLINE uint32_t Slots() const { return kPlanes * Width(); }

  // Marks no padding. Leaves the keys, in their order, in the second array of the sorted area.
  SCATTER_INLINE void MarkLastOfRuns(const Words& key_planes, bool reduces) const {
    const Words& next_keys = sorted_->first();
    const Words& keys = sorted_->second();
    if (reduces) {
      const Words last_plane = keys[Slots() - Width()];
      StartCopy(keys, key_planes[Width()], Slots() - Width());
      Fill(last_plane, kPaddingKey, Width());
      GatherWords(last_plane, key_planes, offsets_, kWordBytes, Width() - 1);
      FromPlanes(next_keys, keys, Slots());
    } else {
      AscendC::Duplicate(next_keys, int32_t{kPaddingKey}, Signed(Slots()));
    }
    FromPlanes(keys, key_planes, Slots());
    MarkKeys(masks_, keys, AscendC::CMPMODE::GT, next_keys, Slots());
  }

  // A quick test of 32 bits at a time, which saves compacting keys that are all different.
  SCATTER_INLINE bool AreFirstMarked() const {
    constexpr uint32_t kLeastWorthTesting = 1024;
    if (what_.records < kLeastWorthTesting || what_.records % 32 != 0) return false;
    const uint32_t count = what_.records / 32;
    const Words bits = masks_.ReinterpretCast<int32_t>();
    MarkAgainst(masks_[mask_bytes_], bits, AscendC::CMPMODE::EQ, -1, count);
    VectorBarrier();
    return Compact(sorted_->first(), bits, masks_[mask_bytes_], count) == count;
  }

  SCATTER_INLINE void FetchValues(Records& records, const Words& payloads) const {
    records.values = {payloads, payloads};
    if (!steps_.paired()) return;
    records.values.high = pairs_[input().length];
    records.spare_values.high = pairs_;
    records.pair_scratch = {held_.first(), held_.second(), masks_[2 * mask_bytes_]};
    if (what_.pair_distance == 0) return Fill(records.values.high, 1, Slots());
    records.values.low = pairs_;
    records.spare_values.high = payloads;
    // The payload of padding is negative.
    AscendC::Maxs(payloads, payloads, 0, Signed(Slots()));
    VectorBarrier();
    AscendC::Gather(records.values.low, held_pairs(), AsUnsigned(payloads), 0, Slots());
    GatherWords(records.values.high, held_pairs(), payloads, what_.pair_distance, Slots());
  }

  // From planes to the marked words, in their order.
  SCATTER_INLINE void KeepMarked(const Words& words, const Words& scratch, bool keeps_all) const {
    FromPlanes(scratch, words, Slots());
    if (keeps_all) return Offset(words, scratch, 0, what_.records);
    StartCompact(words, scratch, masks_, Slots());
    VectorBarrier();
  }

  ValueSteps<T> steps_;
  Sorter sorter_;
  Words pairs_;
  PairArea held_;  // The second half of `pairs_`. It is used only with pairs.
  Words offsets_;
  uint32_t offset_count_;
  Bytes masks_;
  uint32_t mask_bytes_;
  SortInput what_ = {};
  const PairArea* sorted_ = &sorter_.input();
};

}  // namespace ascend_scatter
