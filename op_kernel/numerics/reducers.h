// One reducer for each reduction in the registry. Combine runs on the scalar unit, and
// CombineVectors on the vector unit. StartCombine does the same with no barrier, in count form or
// in repeat form. CombinePairs takes int64, and its result may be `b` but not `a`. A reducer that
// needs a count also has Finish and FinishVectors.
#pragma once

#include <type_traits>

#include "../contract/task.h"
#include "../primitives/buffers.h"
#include "../primitives/integers.h"
#include "../primitives/pairs.h"
#include "../primitives/sync.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// Signed overflow is undefined in C++, so integers wrap by way of an unsigned type.
template <typename T>
using Wrapping = std::conditional_t<!std::is_integral<T>::value, T,
                                    std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>;

// The low word of an int64 is unsigned. With its top bit flipped, it orders as an int32 does.
SCATTER_INLINE void FlipTopBit(const Words& result, const Words& words, uint32_t count) {
  Offset(result, words, INT32_MIN, count);
}

// Moves raw bits, so it has no arithmetic.
struct Overwrite {};

struct Sum {
  template <typename T>
  SCATTER_INLINE T Combine(T a, T b) const {
    return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
  }

  template <typename T>
  SCATTER_INLINE void CombineVectors(const LocalTensor<T>& result, const LocalTensor<T>& a,
                                     const LocalTensor<T>& b, uint32_t count) const {
    AscendC::Add(result, a, b, Signed(count));
    VectorBarrier();
  }

  template <typename... Arguments>
  SCATTER_INLINE void StartCombine(const Arguments&... arguments) const {
    AscendC::Add(arguments...);
  }

  // The low words carry if their sum is less than one of them.
  SCATTER_INLINE void CombinePairs(const Pairs& result, const Pairs& a, const Pairs& b,
                                   const Scratch& scratch, uint32_t count) const {
    AscendC::Add(result.high, a.high, b.high, Signed(count));
    AscendC::Adds(scratch.first, a.low, int32_t{INT32_MIN}, Signed(count));
    AddWords(result.low, a.low, b.low, count);
    FlipTopBit(scratch.second, result.low, count);
    AscendC::Max(scratch.first, scratch.first, scratch.second, Signed(count));
    VectorBarrier();
    MarkEqual(scratch.mask, scratch.first, scratch.second, count);
    Offset(scratch.first, result.high, 1, count);
    Choose(result.high, scratch.mask, result.high, scratch.first, count);
  }
};

struct Product {
  template <typename T>
  SCATTER_INLINE T Combine(T a, T b) const {
    return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
  }

  template <typename T>
  SCATTER_INLINE void CombineVectors(const LocalTensor<T>& result, const LocalTensor<T>& a,
                                     const LocalTensor<T>& b, uint32_t count) const {
    AscendC::Mul(result, a, b, Signed(count));
    VectorBarrier();
  }

  template <typename... Arguments>
  SCATTER_INLINE void StartCombine(const Arguments&... arguments) const {
    AscendC::Mul(arguments...);
  }
};

template <typename T>
SCATTER_INLINE bool IsNan(T value) {
  if constexpr (std::is_integral<T>::value) {
    return false;
  } else {
    return value != value;  // NOLINT(misc-redundant-expression)
  }
}

// For a reducer that picks one of its operands. The high words decide which. Where they are equal,
// both low words are first replaced by the one that wins.
template <typename Reducer>
SCATTER_INLINE void PickPairs(const Pairs& result, const Pairs& a, const Pairs& b,
                              const Scratch& scratch, uint32_t count) {
  MarkEqual(scratch.mask, a.high, b.high, count);
  AscendC::Adds(scratch.first, a.low, int32_t{INT32_MIN}, Signed(count));
  FlipTopBit(scratch.second, b.low, count);
  Reducer().CombineVectors(scratch.first, scratch.first, scratch.second, count);
  FlipTopBit(scratch.first, scratch.first, count);
  Choose(scratch.second, scratch.mask, scratch.first, b.low, count);
  Choose(scratch.first, scratch.mask, scratch.first, a.low, count);
  Reducer().CombineVectors(result.high, a.high, b.high, count);
  MarkEqual(scratch.mask, result.high, a.high, count);
  Choose(result.low, scratch.mask, scratch.first, scratch.second, count);
}

struct Maximum {
  template <typename T>
  SCATTER_INLINE T Combine(T a, T b) const {
    return a > b || IsNan(a) ? a : b;
  }

  template <typename T>
  SCATTER_INLINE void CombineVectors(const LocalTensor<T>& result, const LocalTensor<T>& a,
                                     const LocalTensor<T>& b, uint32_t count) const {
    AscendC::Max(result, a, b, Signed(count));
    VectorBarrier();
  }

  template <typename... Arguments>
  SCATTER_INLINE void StartCombine(const Arguments&... arguments) const {
    AscendC::Max(arguments...);
  }

  SCATTER_INLINE void CombinePairs(const Pairs& result, const Pairs& a, const Pairs& b,
                                   const Scratch& scratch, uint32_t count) const {
    PickPairs<Maximum>(result, a, b, scratch, count);
  }
};

struct Minimum {
  template <typename T>
  SCATTER_INLINE T Combine(T a, T b) const {
    return a < b || IsNan(a) ? a : b;
  }

  template <typename T>
  SCATTER_INLINE void CombineVectors(const LocalTensor<T>& result, const LocalTensor<T>& a,
                                     const LocalTensor<T>& b, uint32_t count) const {
    AscendC::Min(result, a, b, Signed(count));
    VectorBarrier();
  }

  template <typename... Arguments>
  SCATTER_INLINE void StartCombine(const Arguments&... arguments) const {
    AscendC::Min(arguments...);
  }

  SCATTER_INLINE void CombinePairs(const Pairs& result, const Pairs& a, const Pairs& b,
                                   const Scratch& scratch, uint32_t count) const {
    PickPairs<Minimum>(result, a, b, scratch, count);
  }
};

// A sum, in float or int64, that is divided at the end.
struct Mean : Sum {
  static SCATTER_INLINE float Finish(float sum, int64_t count) {
    return sum / static_cast<float>(count);
  }

  static SCATTER_INLINE int64_t Finish(int64_t sum, int64_t count) {
    const int64_t truncated = sum / count;
    return sum % count < 0 ? truncated - 1 : truncated;
  }

  static SCATTER_INLINE void FinishVectors(const LocalTensor<float>& results,
                                           const LocalTensor<float>& sums,
                                           const LocalTensor<float>& counts, uint32_t length) {
    AscendC::Div(results, sums, counts, Signed(length));
    VectorBarrier();
  }
};

// Multiplies each integer update by alpha first.
template <typename Reducer>
struct Scaled {
  int64_t alpha;

  template <typename T>
  SCATTER_INLINE T Combine(T a, T b) const {
    return Reducer().Combine(a, Product().Combine(b, static_cast<T>(alpha)));
  }
};

template <typename T>
SCATTER_INLINE T AlphaAs(const ScatterTask& task) {
  if constexpr (std::is_integral<T>::value) {
    return static_cast<T>(task.numbers.integer_alpha);
  } else {
    return task.numbers.real_alpha;
  }
}

}  // namespace ascend_scatter
