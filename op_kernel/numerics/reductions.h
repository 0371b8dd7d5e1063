// From a reduction in the registry to its traits and its reducer. Other code asks for a trait, and
// never names a reduction.
#pragma once

#include "../contract/task.h"
#include "../primitives/buffers.h"
#include "kernel_operator.h"
#include "reducers.h"

namespace ascend_scatter {

template <Reduction kReduction>
struct ReducerOf;

#define ASCEND_SCATTER_ROW(id, name, Reducer, identity, needs_count, reordering, takes_alpha, \
                           has_pairs, ...)                                                    \
  template <>                                                                                 \
  struct ReducerOf<Reduction::id> : Reducer {                                                 \
    static constexpr bool kCombines = Identity::identity != Identity::kNone;                  \
    static constexpr bool kNeedsCount = needs_count;                                          \
    static constexpr bool kTakesAlpha = takes_alpha;                                          \
    static constexpr bool kHasPairs = has_pairs;                                              \
    static constexpr Identity kIdentity = Identity::identity;                                 \
  };
ASCEND_SCATTER_REDUCTIONS(ASCEND_SCATTER_ROW)
#undef ASCEND_SCATTER_ROW

// Calls `visitor.Visit(reducer, arguments...)`, so that no loop over elements tests the reduction.
template <typename Visitor, typename... Arguments>
SCATTER_INLINE void WithReducer(Reduction reduction, Visitor&& visitor,
                                const Arguments&... arguments) {
  switch (reduction) {
#define ASCEND_SCATTER_CASE(id, ...) \
  case Reduction::id:                \
    return visitor.Visit(ReducerOf<Reduction::id>(), arguments...);
    ASCEND_SCATTER_REDUCTIONS(ASCEND_SCATTER_CASE)
#undef ASCEND_SCATTER_CASE
  }
}

// False if an update simply replaces the old value.
SCATTER_INLINE bool Combines(Reduction reduction) {
#define ASCEND_SCATTER_TERM(id, ...) \
  || (ReducerOf<Reduction::id>::kCombines && reduction == Reduction::id)
  return false ASCEND_SCATTER_REDUCTIONS(ASCEND_SCATTER_TERM);
#undef ASCEND_SCATTER_TERM
}

SCATTER_INLINE bool NeedsCount(Reduction reduction) {
#define ASCEND_SCATTER_TERM(id, ...) \
  || (ReducerOf<Reduction::id>::kNeedsCount && reduction == Reduction::id)
  return false ASCEND_SCATTER_REDUCTIONS(ASCEND_SCATTER_TERM);
#undef ASCEND_SCATTER_TERM
}

// Whether the result is one of the operands.
SCATTER_INLINE bool Picks(Reduction reduction) {
#define ASCEND_SCATTER_TERM(id, name, Reducer, identity, needs_count, reordering, ...) \
  || (Reordering::reordering == Reordering::kSameResult && reduction == Reduction::id)
  return false ASCEND_SCATTER_REDUCTIONS(ASCEND_SCATTER_TERM);
#undef ASCEND_SCATTER_TERM
}

// Whether the kernel must know how many updates an element has had so far.
SCATTER_INLINE bool CountsUpdates(const ScatterTask& task) {
  return NeedsCount(task.reduction) || !task.include_self;
}

struct VectorCombiner {
  template <typename Reducer, typename... Arguments>
  SCATTER_INLINE void Visit(Reducer reducer, const Arguments&... arguments) const {
    if constexpr (Reducer::kCombines) reducer.CombineVectors(arguments...);
  }
};

struct PairCombiner {
  template <typename Reducer, typename... Arguments>
  SCATTER_INLINE void Visit(Reducer reducer, const Arguments&... arguments) const {
    if constexpr (Reducer::kHasPairs) reducer.CombinePairs(arguments...);
  }
};

struct VectorFinisher {
  template <typename Reducer, typename... Arguments>
  SCATTER_INLINE void Visit(Reducer /*reducer*/, const Arguments&... arguments) const {
    if constexpr (Reducer::kNeedsCount) Reducer::FinishVectors(arguments...);
  }
};

// These choose the reducer per instruction, so that vector code exists once for all reductions.
template <typename T>
SCATTER_INLINE void CombineVectors(Reduction reduction, const LocalTensor<T>& result,
                                   const LocalTensor<T>& a, const LocalTensor<T>& b,
                                   uint32_t count) {
  WithReducer(reduction, VectorCombiner(), result, a, b, count);
}

static SCATTER_NOINLINE void CombinePairs(Reduction reduction, const Pairs& result, const Pairs& a,
                                          const Pairs& b, const Scratch& scratch, uint32_t count) {
  WithReducer(reduction, PairCombiner(), result, a, b, scratch, count);
}

SCATTER_INLINE void FinishVectors(Reduction reduction, const LocalTensor<float>& results,
                                  const LocalTensor<float>& totals,
                                  const LocalTensor<float>& counts, uint32_t length) {
  WithReducer(reduction, VectorFinisher(), results, totals, counts, length);
}

}  // namespace ascend_scatter
