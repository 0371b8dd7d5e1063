// Combines the values of each run of equal keys, so that its last value becomes its total. Keys and
// values are in planes. Every step doubles how many values a total holds, so a float sum is a tree.
//
// An example with 4 planes instead of 8. The keys are a a b b b b b b b c c d, and each value is 1.
// A plane is a line here, so the records follow each other down the columns.
//
//   keys     values    within     along the     into the
//                      columns    last plane    other planes
//   a b b    1 1 1     1 1 1      1 1 1         1 3 7
//   a b c    1 1 1     2 2 1      2 2 1         2 4 1
//   b b c    1 1 1     1 3 2      1 3 2         1 5 2
//   b b d    1 1 1     2 4 1      2 6 1         2 6 1
//
// The last value of a is now 2, that of b is 7, that of c is 2, and that of d is 1.
#pragma once

#include "../primitives/planes.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"
#include "values.h"

namespace ascend_scatter {

template <typename T>
struct RunScan {
  const ValueSteps<T>& steps;
  Words keys;
  Values values;
  uint32_t width;
  Words offsets;  // 0, 4, 8, ...
  // These are overwritten.
  Values earlier;
  Bytes mask;
  Scratch pair_scratch;

  SCATTER_INLINE void Run() const {
    for (uint32_t distance = width; distance < kPlanes * width; distance *= 2) {
      const uint32_t count = kPlanes * width - distance;
      MarkEqual(mask, keys, keys[distance], count);
      CombineMarked(values.From(distance), values, count);
    }
    CarryAlongLastPlane();
    CarryIntoOtherPlanes();
  }

 private:
  SCATTER_INLINE uint32_t LastPlane() const { return (kPlanes - 1) * width; }
  // A plane of 0, which is no key, and then the last plane's keys. Padding is changed in this copy,
  // so that it forms no run.
  SCATTER_INLINE Words PaddedKeys() const { return earlier.low[2 * width]; }

  // For each column, the last key and the last value that are `distance` columns before it.
  SCATTER_INLINE void FetchKeys(uint32_t distance) const {
    GatherWords(earlier.low, PaddedKeys(), offsets, (width - distance) * kWordBytes, width);
  }
  SCATTER_INLINE void FetchValues(uint32_t distance) const {
    steps.Gather(earlier, values, offsets, (LastPlane() - distance) * kWordBytes, width);
  }

  SCATTER_INLINE void CombineMarked(const Values& totals, const Values& others,
                                    uint32_t count) const {
    steps.Combine(earlier, totals, others, pair_scratch, count, Earlier::kSecond);
    steps.Replace(totals, mask, earlier, count);
  }

  // This goes on only while some run fills a whole column.
  SCATTER_INLINE void CarryAlongLastPlane() const {
    AscendC::Duplicate(PaddedKeys(), 0, Signed(width));
    AscendC::Mins(PaddedKeys()[width], keys[LastPlane()], kPaddingKey - 1, Signed(width));
    VectorBarrier();
    for (uint32_t distance = 1; distance < width; distance *= 2) {
      FetchKeys(distance);
      MarkEqual(mask, earlier.low, keys[LastPlane()], width);
      if (Compact(earlier.low, keys, mask, width) == 0) return;
      FetchValues(distance);
      CombineMarked(values.From(LastPlane()), earlier, width);
    }
  }

  SCATTER_INLINE void CarryIntoOtherPlanes() const {
    FetchKeys(1);
    RepeatFirstPlane(earlier.low);
    MarkEqual(mask, earlier.low, keys, LastPlane());
    FetchValues(1);
    RepeatFirstPlane(earlier.low);
    if (steps.paired()) RepeatFirstPlane(earlier.high);
    CombineMarked(values, earlier, LastPlane());
  }

  SCATTER_INLINE void RepeatFirstPlane(const Words& planes) const {
    for (uint32_t start = width; start < LastPlane(); start += width)
      StartCopy(planes[start], planes, width);
    VectorBarrier();
  }
};

}  // namespace ascend_scatter
