// Lets every target of a tile find its record, which turns a scatter into a gather. One bit per
// target says whether it has a record, and the set bits before it give that record's place.
//
// An example with 4 targets in a bitmap instead of 32. Targets 1, 2 and 6 have records.
//
//   keys            1  2  6
//   their bits      2  4  4       2^(key % 4)
//   running sums    0  2  6  10
//   starts          0  2  3       The records before targets 0, 4 and 8.
//   bitmaps         6  4          sums[2] - sums[0], and sums[3] - sums[2].
//
//   target          0  1  2  3    4  5  6  7
//   has a record    0  1  1  0    0  0  1  0
//   place           0  0  1  2    2  2  2  3    Its bitmap's start, plus the set bits before it.
#pragma once

#include "../contract/tiles.h"
#include "../primitives/planes.h"
#include "../primitives/prefix_sums.h"
#include "../primitives/sort.h"
#include "../primitives/word_ops.h"
#include "../runs/run_reducer.h"
#include "kernel_operator.h"

namespace ascend_scatter {

class RecordFinder {
 public:
  SCATTER_INLINE RecordFinder(UbBuffer buffer, const Words& offsets)
      : starts_(Allocate<int32_t>(buffer)),
        bitmaps_(starts_[WordsIn(buffer) / 2]),
        offsets_(offsets) {}

  // `first` is a multiple of kArrayMultiple.
  SCATTER_INLINE Bytes MaskFrom(uint32_t first) const {
    return bitmaps_[first / kBitmapSlots].ReinterpretCast<uint8_t>();
  }

  SCATTER_INLINE void MarkAll(uint32_t slots) const { Fill(bitmaps_, -1, BitmapCount(slots)); }

  // No key occurs twice, so a bitmap is the sum of its records' bits. That is the difference
  // between two running sums.
  SCATTER_INLINE void MarkTargets(const Records& records, uint32_t slots) const {
    const uint32_t edges = BitmapCount(slots) + 1;
    const Turns arrays = {records.spare, records.spare_values.low};
    Scale(arrays.current, offsets_, kBitmapSlots / kWordBytes, edges);
    Offset(arrays.current, arrays.current, kFirstKey, edges);
    FindBytesBelow(starts_, arrays.current, edges, records.keys, records.count, arrays.other);

    WriteNegatedBits(arrays.current, records);
    const Words sums = RunningSums(arrays, records.count, offsets_);
    GatherWords(records.keys, sums, starts_, (kBlockWords - 1) * kWordBytes, edges);
    GatherWords(bitmaps_, records.keys, offsets_, kWordBytes, edges - 1);
    SubtractWords(bitmaps_, records.keys, bitmaps_, edges - 1);
  }

  // For `count` targets from `first`, the byte offset of the record. A target without one gets that
  // of the next record, which may be just past the last. They end in the current array.
  SCATTER_INLINE void FindPlaces(Turns& arrays, uint32_t first, uint32_t count) const {
    // Plane t is for target t of each bitmap. It gets the bit of the target before that one.
    const uint32_t width = RoundUpTo(count, kArrayMultiple) / kBitmapSlots;
    const uint32_t all = kBitmapSlots * width;
    const Words planes = arrays.current;
    ShiftUp(planes, bitmaps_[first / kBitmapSlots], 1, width);
    for (uint32_t done = 1; done < kBitmapSlots; done *= 2)
      ShiftDown(planes[done * width], planes, done, done * width);
    ShiftUp(planes, planes, 31, all);
    StartCopy(planes, starts_[first / kBitmapSlots], width);
    ShiftDown(planes[width], planes[width], 29, all - width);
    AddEarlier(arrays, all, width);
    From32Planes(arrays.other, arrays.current, width);
    arrays.Swap();
  }

 private:
  static SCATTER_INLINE uint32_t BitmapCount(uint32_t slots) {
    return RoundUpTo(slots, kBitmapSlots) / kBitmapSlots;
  }

  // No shift takes its distances from a vector, so the low 5 bits of a key become the exponent of a
  // float. That is negative, since 2^31 does not fit an int32.
  static SCATTER_INLINE void WriteNegatedBits(const Words& bits, const Records& records) {
    constexpr uint32_t kMinusOne = 0xBF800000;
    ShiftUp(bits, records.keys, 27, records.count);
    ShiftDown(bits, bits, 4, records.count);
    Offset(bits, bits, Signed(kMinusOne), records.count);
    ConvertToNearest(bits, AsFloats(bits), records.count);
  }

  Words starts_;  // For each bitmap, the bytes of the keys before its first target.
  Words bitmaps_;
  const Words& offsets_;
};

}  // namespace ascend_scatter
