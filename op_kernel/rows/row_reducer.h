// Reduces a batch of rows in UB. The values for one target row lie next to each other and form a
// run, whose result replaces its last row. A run may continue from the batch before.
#pragma once

#include <type_traits>

#include "../contract/rows.h"
#include "../numerics/element.h"
#include "../numerics/reductions.h"
#include "../primitives/buffers.h"
#include "../primitives/sync.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// A total is some updates of one row, combined by an earlier launch. For a 16-bit float it is in
// float32, so that the row still rounds only once. It then fills two rows of a batch.
enum class Totals : uint8_t { kNone, kWritten, kRead };
enum class RowKind : uint8_t { kOld, kUpdate, kTotal, kFirstHalf };

struct BatchRow {
  int32_t target;
  RowKind kind;
  bool starts_run;
  bool ends_run;
  int64_t count;  // Of the run's values up to this one.
};

struct RowBatch {
  uint32_t length;  // Elements per row.
  uint32_t count;
  BatchRow rows[kMaxBatchRows];
};

template <typename T, Totals kTotals>
class RowReducer {
  using Vector = typename Element<T>::Vector;

 public:
  SCATTER_INLINE RowReducer(const ScatterTask& task, uint32_t pitch,
                            const RowReducerBuffers& buffers)
      : task_(task),
        pitch_(pitch),
        wide_batch_(Allocate<Vector>(buffers.wide_batch)),
        half_batch_(Allocate<half>(buffers.half_batch)),
        carry_(Allocate<uint8_t>(buffers.carry)) {}

  // Waits for the batch's loads. Returns where the results are, ordered before the next store.
  SCATTER_INLINE Bytes Reduce(const Bytes& data, const RowBatch& batch) const {
    constexpr bool kStaysWide = Element<T>::kIsNarrowFloat && kTotals == Totals::kWritten;
    if (!Combines(task_.reduction)) {
      Order<HardEvent::MTE2_MTE3>();
    } else if (Element<T>::kIsInteger && (sizeof(T) == 8 || NeedsCount(task_.reduction))) {
      // The vector unit has no int64, in which integers are summed before they are divided.
      Order<HardEvent::MTE2_S>();
      WithReducer(task_.reduction, *this, data.ReinterpretCast<T>(), batch);
      Order<HardEvent::S_MTE3>();
    } else if constexpr (sizeof(T) != 8) {
      Order<HardEvent::MTE2_V>();
      const uint32_t slots = batch.count * pitch_;
      ReduceOnVectorUnit(ToVectorType(data, slots), data, batch);
      if constexpr (!kStaysWide) ToElements(data, slots);
      Order<HardEvent::V_MTE3>();
    }
    return kStaysWide ? wide_batch_.template ReinterpretCast<uint8_t>() : data;
  }

  template <typename Reducer>
  SCATTER_INLINE void Visit(Reducer reducer, const LocalTensor<T>& rows,
                            const RowBatch& batch) const {
    if constexpr (Element<T>::kIsInteger && Reducer::kCombines &&
                  (sizeof(T) == 8 || Reducer::kNeedsCount)) {
      for (uint32_t number = 0; number < batch.count; ++number) {
        ReduceOnScalarUnit(reducer, rows[number * pitch_], batch.rows[number], batch.length);
      }
    }
  }

 private:
  // The carry holds the total of a run that goes on in the next batch.
  SCATTER_INLINE void ReduceOnVectorUnit(const LocalTensor<Vector>& rows, const Bytes& data,
                                         const RowBatch& batch) const {
    const LocalTensor<Vector> carry = carry_.ReinterpretCast<Vector>();
    LocalTensor<Vector> previous = carry;
    for (uint32_t number = 0; number < batch.count; ++number) {
      const BatchRow& facts = batch.rows[number];
      const LocalTensor<Vector> row = rows[number * pitch_];
      if constexpr (Element<T>::kIsNarrowFloat && kTotals == Totals::kRead) {
        if (facts.kind == RowKind::kFirstHalf) continue;
        if (facts.kind == RowKind::kTotal) {
          AscendC::DataCopy(
              row,
              data.ReinterpretCast<T>()[(number - 1) * pitch_].template ReinterpretCast<float>(),
              pitch_);
          VectorBarrier();
        }
      }
      if (task_.scaled && facts.kind == RowKind::kUpdate) MultiplyByAlpha(row, batch.length);
      if (!facts.starts_run) {
        CombineVectors(task_.reduction, row, previous, row, batch.length);
      }
      if constexpr (!Element<T>::kIsInteger && kTotals != Totals::kWritten) {
        if (facts.ends_run && facts.count > 1 && NeedsCount(task_.reduction))
          Finish(row, facts.count, batch.length);
      }
      previous = row;
    }
    if (!batch.rows[batch.count - 1].ends_run) {
      AscendC::DataCopy(carry, previous, pitch_);
      VectorBarrier();
    }
  }

  // A2/A3 cannot divide a vector by a scalar, so the count is written to the carry first.
  SCATTER_INLINE void Finish(const LocalTensor<float>& row, int64_t count, uint32_t length) const {
    const LocalTensor<float> counts = carry_.ReinterpretCast<float>();
    AscendC::Duplicate(counts, static_cast<float>(count), Signed(length));
    VectorBarrier();
    FinishVectors(task_.reduction, row, row, counts, length);
  }

  SCATTER_INLINE void MultiplyByAlpha(const LocalTensor<Vector>& row, uint32_t length) const {
    AscendC::Muls(row, row, AlphaAs<Vector>(task_), Signed(length));
    VectorBarrier();
  }

  // 8-bit integers convert only to half, which holds them exactly.
  SCATTER_INLINE LocalTensor<Vector> ToVectorType(const Bytes& data, uint32_t slots) const {
    if constexpr (std::is_same<T, Vector>::value) {
      return data.ReinterpretCast<T>();
    } else if constexpr (Element<T>::kIsNarrowFloat) {
      ConvertExactly(wide_batch_, data.ReinterpretCast<T>(), slots);
      return wide_batch_;
    } else {
      ConvertExactly(half_batch_, data.ReinterpretCast<T>(), slots);
      ConvertToNearest(wide_batch_, half_batch_, slots);
      return wide_batch_;
    }
  }

  // Casts saturate, so an 8-bit result is wrapped by shifting its high byte out first.
  SCATTER_INLINE void ToElements(const Bytes& data, uint32_t slots) const {
    if constexpr (Element<T>::kIsNarrowFloat) {
      ConvertToNearest(data.ReinterpretCast<T>(), wide_batch_, slots);
    } else if constexpr (sizeof(T) == 1) {
      const LocalTensor<uint16_t> bits = wide_batch_.template ReinterpretCast<uint16_t>();
      AscendC::ShiftLeft(bits, bits, uint16_t{8}, Signed(slots));
      VectorBarrier();
      AscendC::ShiftRight(bits, bits, uint16_t{8}, Signed(slots));
      VectorBarrier();
      ConvertExactly(half_batch_, wide_batch_, slots);
      ConvertExactly(data, half_batch_, slots);
    }
  }

  // The carry holds the run's totals so far.
  template <typename Reducer>
  SCATTER_INLINE void ReduceOnScalarUnit(Reducer reducer, const LocalTensor<T>& row, BatchRow facts,
                                         uint32_t length) const {
    const LocalTensor<int64_t> totals = carry_.ReinterpretCast<int64_t>();
    const int64_t alpha = task_.scaled && facts.kind == RowKind::kUpdate ? task_.alpha.integer : 1;
    for (uint32_t i = 0; i < length; ++i) {
      int64_t total = Product().Combine(static_cast<int64_t>(row.GetValue(i)), alpha);
      if (!facts.starts_run) total = reducer.Combine(totals.GetValue(i), total);
      if (!facts.ends_run) {
        totals.SetValue(i, total);
      } else if constexpr (Reducer::kNeedsCount) {
        row.SetValue(i, static_cast<T>(Reducer::Finish(total, facts.count)));
      } else {
        row.SetValue(i, total);
      }
    }
  }

  const ScatterTask& task_;
  uint32_t pitch_;
  LocalTensor<Vector> wide_batch_;
  LocalTensor<half> half_batch_;
  Bytes carry_;
};

}  // namespace ascend_scatter
