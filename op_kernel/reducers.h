// How an update combines with what is there, on the scalar unit and on the vector unit.
#pragma once

#include <type_traits>

#include "buffers.h"
#include "contract/tiling.h"
#include "kernel_operator.h"
#include "sync.h"

namespace ascend_scatter {

// Signed overflow is undefined in C++, so integers wrap by way of an unsigned type.
template <typename T>
using Wrapping = std::conditional_t<!std::is_integral<T>::value, T,
                                    std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>;

// Moves raw bits, so it has no arithmetic.
struct Overwrite {};

struct Sum {
  template <typename T>
  __aicore__ inline T Combine(T a, T b) const {
    return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
  }

  template <typename T>
  __aicore__ inline void CombineVectors(const LocalTensor<T>& result, const LocalTensor<T>& a,
                                        const LocalTensor<T>& b, uint32_t count) const {
    AscendC::Add(result, a, b, Signed(count));
    VectorBarrier();
  }
};

struct Product {
  template <typename T>
  __aicore__ inline T Combine(T a, T b) const {
    return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
  }

  template <typename T>
  __aicore__ inline void CombineVectors(const LocalTensor<T>& result, const LocalTensor<T>& a,
                                        const LocalTensor<T>& b, uint32_t count) const {
    AscendC::Mul(result, a, b, Signed(count));
    VectorBarrier();
  }
};

template <typename T>
__aicore__ inline bool IsNan(T value) {
  if constexpr (std::is_integral<T>::value) {
    return false;
  } else {
    return value != value;  // NOLINT(misc-redundant-expression)
  }
}

struct Maximum {
  template <typename T>
  __aicore__ inline T Combine(T a, T b) const {
    return a > b || IsNan(a) ? a : b;
  }

  template <typename T>
  __aicore__ inline void CombineVectors(const LocalTensor<T>& result, const LocalTensor<T>& a,
                                        const LocalTensor<T>& b, uint32_t count) const {
    AscendC::Max(result, a, b, Signed(count));
    VectorBarrier();
  }
};

struct Minimum {
  template <typename T>
  __aicore__ inline T Combine(T a, T b) const {
    return a < b || IsNan(a) ? a : b;
  }

  template <typename T>
  __aicore__ inline void CombineVectors(const LocalTensor<T>& result, const LocalTensor<T>& a,
                                        const LocalTensor<T>& b, uint32_t count) const {
    AscendC::Min(result, a, b, Signed(count));
    VectorBarrier();
  }
};

// A sum, in float or int64, that is divided at the end.
struct Mean : Sum {
  __aicore__ static inline float Divide(float sum, int64_t terms) {
    return sum / static_cast<float>(terms);
  }

  __aicore__ static inline int64_t Divide(int64_t sum, int64_t terms) {
    const int64_t truncated = sum / terms;
    return sum % terms < 0 ? truncated - 1 : truncated;
  }
};

// The sum of index_add with an alpha, for integers.
struct ScaledSum {
  int64_t alpha;

  template <typename T>
  __aicore__ inline T Combine(T a, T b) const {
    return Sum().Combine(a, Product().Combine(b, static_cast<T>(alpha)));
  }
};

template <typename T>
__aicore__ inline T AlphaAs(const ScatterTask& task) {
  if constexpr (std::is_integral<T>::value) {
    return static_cast<T>(task.integer_alpha);
  } else {
    return task.float_alpha;
  }
}

// Calls `worker.Reduce(reducer, arguments...)`, so that no element loop tests the reduction.
template <typename Worker, typename... Arguments>
__aicore__ inline void WithReducer(Reduction reduction, Worker& worker,
                                   const Arguments&... arguments) {
  switch (reduction) {
#define ASCEND_SCATTER_CASE(id, name, Reducer) \
  case Reduction::id:                          \
    worker.Reduce(Reducer(), arguments...);    \
    break;
    ASCEND_SCATTER_REDUCTIONS(ASCEND_SCATTER_CASE)
#undef ASCEND_SCATTER_CASE
  }
}

}  // namespace ascend_scatter
