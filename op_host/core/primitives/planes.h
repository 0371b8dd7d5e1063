// The cycles of turning arrays into planes and back.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "op_host/core/primitives/word_ops.h"

namespace ascend_scatter {

inline double InWholeSteps(double words) {
  return std::ceil(words / kTransposedWords) * kTransposedWords;
}

// Of all the planes of an array of `count` words.
inline int64_t PlaneWords(int64_t count) {
  const int64_t words = RoundUp(count, kTransposedWords);
  return words % kConflictingWords == 0 ? words + kTransposedWords : words;
}

// For `calls` transpositions of `words` each, and one barrier. Pipe S supplies their addresses.
inline double TransposeCycles(double words, double calls = 1) {
  return std::max(calls * InstructionCycles(price::kTranspose, InWholeSteps(words)) +
                      price::kExpected.after_barrier,
                  calls * price::kTransposeAddresses);
}

// Unzip takes as long.
inline double ZipCycles(double pairs) {
  return 2 * TransposeCycles(pairs) + TransposeCycles(2 * pairs);
}

}  // namespace ascend_scatter
