// Combines batches of integer rows on the scalar unit, in 64 bits. The vector unit can neither
// divide integers nor multiply int64, and it is slower for a few int64.
#pragma once

#include "../numerics/reductions.h"
#include "combine_parts.h"
#include "kernel_operator.h"
#include "runs.h"

namespace ascend_scatter {

template <typename T>
class ScalarRows {
 public:
  static constexpr HardEvent kLoaded = HardEvent::MTE2_S;
  static constexpr HardEvent kFreed = HardEvent::S_MTE2;
  static constexpr HardEvent kDone = HardEvent::S_MTE3;

  SCATTER_INLINE ScalarRows(const ScatterTask& task, const BatchShape& shape, UbBuffer open_totals)
      : task_(task), shape_(shape), open_totals_(Allocate<int64_t>(open_totals)) {}

  SCATTER_INLINE void Start(const Bytes& results, uint32_t /*runs*/) {
    results_ = results.ReinterpretCast<T>();
  }

  SCATTER_INLINE Bytes Take(const Bytes& updates, uint32_t /*rows*/) {
    updates_ = updates.ReinterpretCast<T>();
    return updates;
  }

  SCATTER_INLINE void Combine(RunParts& parts, RunCounter& counter) const {
    WithReducer(task_.reduction, *this, &parts, &counter);
  }

  SCATTER_INLINE void Finish(const Bytes& /*results*/, uint32_t /*runs*/,
                             RunCounter& /*counter*/) const {}

  template <typename Reducer>
  SCATTER_INLINE void Visit(Reducer reducer, RunParts* parts, RunCounter* counter) const {
    if constexpr (Reducer::kCombines && (sizeof(T) == 8 || Reducer::kNeedsCount)) {
      for (RunPart part = {}; parts->Next(part);)
        CombinePart(reducer, part, Reducer::kNeedsCount && part.ends_run ? counter->Next() : 1);
    }
  }

 private:
  template <typename Reducer>
  SCATTER_INLINE void CombinePart(Reducer reducer, const RunPart& part, int64_t count) const {
    for (uint32_t column = 0; column < shape_.length; ++column) {
      const uint32_t slot = part.run * shape_.pitch + column;
      uint32_t row = part.first;
      int64_t total = !part.starts_run     ? open_totals_.GetValue(column)
                      : task_.include_self ? int64_t{results_.GetValue(slot)}
                                           : Update(row++, column);
      for (; row < part.first + part.rows; ++row)
        total = reducer.Combine(total, Update(row, column));
      if (!part.ends_run) {
        open_totals_.SetValue(column, total);
        continue;
      }
      if constexpr (Reducer::kNeedsCount) total = Reducer::Finish(total, count);
      results_.SetValue(slot, static_cast<T>(total));
    }
  }

  // Totals are scaled here too, so the launch that writes them leaves alpha out.
  SCATTER_INLINE int64_t Update(uint32_t row, uint32_t column) const {
    return Product().Combine(int64_t{updates_.GetValue(row * shape_.pitch + column)},
                             task_.scaled ? task_.numbers.integer_alpha : 1);
  }

  const ScatterTask& task_;
  const BatchShape& shape_;
  LocalTensor<int64_t> open_totals_;  // Of a run that goes on in the next batch.
  LocalTensor<T> results_;
  LocalTensor<T> updates_;
};

}  // namespace ascend_scatter
