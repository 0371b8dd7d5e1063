// Turning arrays into planes and back, and pairs of words into two arrays and back. Each of these
// works on whole steps of a transposition, so it reads and writes up to the end of the last step.
#pragma once

#include "buffers.h"
#include "integers.h"
#include "kernel_operator.h"
#include "word_ops.h"

namespace ascend_scatter {

// Two arrays of equal length in one buffer, or as many pairs of words side by side.
struct PairArea {
  Words words;
  uint32_t length;

  SCATTER_INLINE PairArea(const Words& buffer, uint32_t array_length)
      : words(buffer), length(array_length), second_(buffer[array_length]) {}

  SCATTER_INLINE const Words& first() const { return words; }
  SCATTER_INLINE const Words& second() const { return second_; }

 private:
  Words second_;  // Made once, because a view that is made at each use takes room on the stack.
};

// In words. It is also the number of columns, and each column holds 8 neighbouring words.
SCATTER_INLINE uint32_t PlaneWidth(uint32_t count) {
  const uint32_t words = RoundUpTo(count, kTransposedWords);
  return (words % kConflictingWords == 0 ? words + kTransposedWords : words) / kPlanes;
}

// 16 blocks. Each set bit of a block's number moves it by one of `strides`, which are in words.
struct BlockPattern {
  Words start;
  uint32_t strides[4];
  uint16_t blocks_per_step;
};

// In each step, word c of source block b becomes word b % 8 of destination block 2 * c + b / 8.
// The caller adds the barrier.
static SCATTER_NOINLINE void Transpose(const BlockPattern& to, const BlockPattern& from,
                                       uint32_t words) {
  constexpr uint32_t kBlocks = kTransposedWords / kBlockWords;
  Words destinations[kBlocks] = {to.start};
  Words sources[kBlocks] = {from.start};
  for (uint32_t bit = 0, done = 1; done < kBlocks; ++bit, done *= 2) {
    for (uint32_t block = 0; block < done; ++block) {
      destinations[done + block] = destinations[block][to.strides[bit]];
      sources[done + block] = sources[block][from.strides[bit]];
    }
  }
  // If there is only one step, the hardware adds the distance between steps before it.
  const auto steps = static_cast<uint8_t>(PieceCount(words, kTransposedWords));
  AscendC::TransDataTo5HD(
      destinations, sources,
      AscendC::TransDataTo5HDParams(false, false, steps, steps == 1 ? 0 : to.blocks_per_step,
                                    steps == 1 ? 0 : from.blocks_per_step));
}

SCATTER_INLINE void ToPlanes(const Words& planes, const Words& words, uint32_t count) {
  const uint32_t width = PlaneWidth(count);
  Transpose({planes, {8, width, 2 * width, 4 * width}, 2}, {words, {8, 16, 32, 64}, 16}, count);
  VectorBarrier();
}

SCATTER_INLINE void FromPlanes(const Words& words, const Words& planes, uint32_t count) {
  const uint32_t width = PlaneWidth(count);
  Transpose({words, {64, 8, 16, 32}, 16}, {planes, {width, 2 * width, 4 * width, 8}, 2}, count);
  VectorBarrier();
}

// The same for 32 planes, whose width is a whole number of blocks.
SCATTER_INLINE void From32Planes(const Words& words, const Words& planes, uint32_t width) {
  for (uint32_t first = 0; first < 32; first += 16) {
    Transpose({words[first], {8, 32, 64, 128}, 32},
              {planes[first * width], {width, 2 * width, 4 * width, 8 * width}, 1}, 16 * width);
  }
  VectorBarrier();
}

// A block holds four pairs, so the even blocks fill four planes and the odd blocks the others.
SCATTER_INLINE void PairsToPlanes(const PairArea& planes, const Words& pairs, uint32_t count) {
  const uint32_t width = PlaneWidth(count);
  for (uint32_t odd = 0; odd < 2; ++odd) {
    Transpose({planes.words[odd * 4 * width], {8, planes.length, width, 2 * width}, 2},
              {pairs[odd * kBlockWords], {16, 32, 64, 128}, 32}, count);
  }
  VectorBarrier();
}

SCATTER_INLINE void Unzip(const Words& first, const Words& second, const Words& pairs,
                          uint32_t count, const PairArea& scratch) {
  PairsToPlanes(scratch, pairs, count);
  FromPlanes(first, scratch.first(), count);
  FromPlanes(second, scratch.second(), count);
}

// The pairs may overwrite the two arrays.
SCATTER_INLINE void Zip(const Words& pairs, const Words& first, const Words& second, uint32_t count,
                        const PairArea& scratch) {
  const uint32_t width = PlaneWidth(count);
  ToPlanes(scratch.first(), first, count);
  ToPlanes(scratch.second(), second, count);
  Transpose({pairs, {8, 16, 32, 64}, 16},
            {scratch.words, {scratch.length, width, 2 * width, 4 * width}, 1},
            2 * RoundUpTo(count, kTransposedWords));
  VectorBarrier();
}

}  // namespace ascend_scatter
