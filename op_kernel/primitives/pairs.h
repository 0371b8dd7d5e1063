// Pairs of words. In GM the two words of a pair lie side by side. The vector unit works on two
// separate arrays.
#pragma once

#include "buffers.h"
#include "integers.h"
#include "kernel_operator.h"
#include "word_ops.h"

namespace ascend_scatter {

constexpr uint32_t kPairBytes = 2 * kWordBytes;

struct Pairs {
  Words low;
  Words high;

  SCATTER_INLINE Pairs From(uint32_t first) const { return {low[first], high[first]}; }
};

// 0, 1, 2, ..., and scratch of the same length, which is a whole number of repeats.
struct RampAndScratch {
  Words ramp;
  Scratch scratch;
  uint32_t length;
};

// `count` is at most the length of the tools.
SCATTER_INLINE void SplitPairs(const Pairs& pairs, const Words& joined, uint32_t count,
                               const RampAndScratch& tools) {
  const Words& offsets = tools.scratch.first;
  Scale(offsets, tools.ramp, kPairBytes, count);
  AscendC::Gather(pairs.low, joined, AsUnsigned(offsets), 0, count);
  GatherWords(pairs.high, joined, offsets, kWordBytes, count);
}

// The high words start `distance` words after the low ones, in the same buffer.
SCATTER_INLINE void JoinPairs(const Words& joined, const Words& low, uint32_t distance,
                              uint32_t count, const RampAndScratch& tools) {
  const Words& offsets = tools.scratch.first;
  const Words& pair_numbers = tools.scratch.second;
  const uint32_t longest = Smaller(2 * count, tools.length);
  // Word i is in pair p = i / 2, and comes from p + (i - 2 * p) * distance. Products may wrap.
  ShiftDown(pair_numbers, tools.ramp, 1, longest);
  AscendC::Muls(offsets, tools.ramp, Signed(distance * kWordBytes), Signed(longest));
  Scale(pair_numbers, pair_numbers, (1 - 2 * distance) * kWordBytes, longest);
  AddWords(offsets, offsets, pair_numbers, longest);
  for (uint32_t first = 0; first < 2 * count; first += tools.length) {
    GatherWords(joined[first], low[first / 2], offsets, 0,
                Smaller(2 * count - first, tools.length));
  }
}

}  // namespace ascend_scatter
