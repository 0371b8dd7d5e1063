// One reducer for each reduction in the registry. Combine runs on the scalar unit, and
// CombineVectors on the vector unit. A reducer that needs a count also has Finish and
// FinishVectors.
#pragma once

#include <type_traits>

#include "../contract/task.h"
#include "../primitives/buffers.h"
#include "../primitives/integers.h"
#include "../primitives/sync.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// Signed overflow is undefined in C++, so integers wrap by way of an unsigned type.
template <typename T>
using Wrapping = std::conditional_t<!std::is_integral<T>::value, T,
                                    std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>;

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
};

template <typename T>
SCATTER_INLINE bool IsNan(T value) {
  if constexpr (std::is_integral<T>::value) {
    return false;
  } else {
    return value != value;  // NOLINT(misc-redundant-expression)
  }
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

  // A2/A3 cannot divide a vector by a scalar, so the divisor is written to `scratch` first.
  static SCATTER_INLINE void FinishVectors(const LocalTensor<float>& sums,
                                           const LocalTensor<float>& scratch, int64_t count,
                                           uint32_t length) {
    AscendC::Duplicate(scratch, static_cast<float>(count), Signed(length));
    VectorBarrier();
    AscendC::Div(sums, sums, scratch, Signed(length));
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
    return static_cast<T>(task.alpha.integer);
  } else {
    return task.alpha.real;
  }
}

}  // namespace ascend_scatter
