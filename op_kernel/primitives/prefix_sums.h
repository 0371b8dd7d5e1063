// Running sums of words, which wrap.
#pragma once

#include "buffers.h"
#include "kernel_operator.h"
#include "planes.h"
#include "word_ops.h"

namespace ascend_scatter {

// Two arrays that take turns, since an instruction cannot read what it writes at another place.
struct Turns {
  Words current;
  Words other;

  SCATTER_INLINE void Swap() {
    const Words old = current;
    current = other;
    other = old;
  }
};

// Adds to each word those that lie a multiple of `distance` before it, which is whole blocks.
static SCATTER_NOINLINE void AddEarlier(Turns& words, uint32_t count, uint32_t distance) {
  for (; distance < count; distance *= 2) {
    StartCopy(words.other, words.current, distance);
    AddWords(words.other[distance], words.current[distance], words.current, count - distance);
    words.Swap();
  }
}

// Overwrites both arrays. Returns a block of 0, and after it the running sums of the current one.
// `offsets` holds 0, 4, 8, ...
SCATTER_INLINE Words RunningSums(const Turns& arrays, uint32_t count, const Words& offsets) {
  const uint32_t width = PlaneWidth(count);
  Turns planes = {arrays.other, arrays.current};
  ToPlanes(planes.current, arrays.current, count);
  AddEarlier(planes, kPlanes * width, width);

  // The last plane now has each column's sum. A gather moves these by less than a block.
  const Words& sums = planes.other;
  const Words earlier = sums[kBlockWords + width];
  Turns carries = {earlier[kBlockWords], sums[kBlockWords]};
  AscendC::Duplicate(sums, 0, Signed(kBlockWords));
  AscendC::Duplicate(earlier, 0, Signed(kBlockWords));
  Offset(carries.other, planes.current[(kPlanes - 1) * width], 0, width);
  GatherWords(carries.current, sums, offsets, (kBlockWords - 1) * kWordBytes, width);
  for (uint32_t distance = 1; distance < kBlockWords; distance *= 2) {
    GatherWords(carries.other, earlier, offsets, (kBlockWords - distance) * kWordBytes, width);
    AddWords(carries.current, carries.current, carries.other, width);
  }
  AddEarlier(carries, width, kBlockWords);
  for (uint32_t start = 0; start < kPlanes * width; start += width)
    AscendC::Add(planes.current[start], planes.current[start], carries.current, Signed(width));
  VectorBarrier();
  FromPlanes(sums[kBlockWords], planes.current, count);
  return sums;
}

}  // namespace ascend_scatter
