// Reduces a batch of staged rows. A run is the terms of one target row, in consecutive slots; its
// result replaces its last term. A run may continue from the batch before.
#pragma once

#include <type_traits>

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../element.h"
#include "../reducers.h"
#include "../sync.h"
#include "kernel_operator.h"

namespace ascend_scatter {

struct StagedRow {
  int32_t row;
  bool is_update;  // Otherwise it is the target's old value.
  bool ends_run;
  int64_t term;  // Counted from 1 within its run.
};

struct RowBatch {
  uint32_t length;  // Elements a row.
  uint32_t count;
  StagedRow slots[kMaxStagedRows];
};

template <typename T>
class RowReducer {
  using Vector = typename Element<T>::Vector;

 public:
  __aicore__ inline explicit RowReducer(const ScatterTiling& tiling)
      : task_(tiling.task),
        rows_(tiling.rows),
        wide_stage_(Allocate<Vector>(rows_.wide_stage_bytes)),
        half_stage_(Allocate<half>(rows_.half_stage_bytes)),
        carry_(Allocate<uint8_t>(rows_.carry_bytes)) {}

  // Each of these runs after the batch's loads, and is ordered before the next store.
  __aicore__ inline void Reduce(Overwrite /*reducer*/, const Bytes& /*stage*/,
                                const RowBatch& /*batch*/) const {
    Order<HardEvent::MTE2_MTE3>();
  }

  template <typename Reducer>
  __aicore__ inline void Reduce(Reducer reducer, const Bytes& stage, const RowBatch& batch) const {
    constexpr bool kNeedsInt64 =
        Element<T>::kIsInteger && (sizeof(T) == 8 || std::is_same<Reducer, Mean>::value);
    if constexpr (kNeedsInt64) {
      Order<HardEvent::MTE2_S>();
      ReduceOnScalarUnit(reducer, stage.ReinterpretCast<T>(), batch);
      Order<HardEvent::S_MTE3>();
    } else {
      Order<HardEvent::MTE2_V>();
      const uint32_t slots = batch.count * rows_.strip_pitch;
      ReduceOnVectorUnit(reducer, Widen(stage, slots), batch);
      Narrow(stage, slots);
      Order<HardEvent::V_MTE3>();
    }
  }

 private:
  template <typename Reducer>
  __aicore__ inline void ReduceOnVectorUnit(Reducer reducer, const LocalTensor<Vector>& terms,
                                            const RowBatch& batch) const {
    const LocalTensor<Vector> carry = carry_.ReinterpretCast<Vector>();
    LocalTensor<Vector> previous = carry;
    for (uint32_t slot = 0; slot < batch.count; ++slot) {
      const StagedRow& staged = batch.slots[slot];
      const LocalTensor<Vector> term = terms[slot * rows_.strip_pitch];
      if (task_.scaled && staged.is_update) Scale(term, batch.length);
      if (staged.term > 1) {
        reducer.CombineVectors(term, previous, term, batch.length);
        if constexpr (std::is_same<Reducer, Mean>::value) {
          if (staged.ends_run) Divide(term, staged.term, batch.length);
        }
      }
      previous = term;
    }
    if (!batch.slots[batch.count - 1].ends_run) {
      AscendC::DataCopy(carry, previous, rows_.strip_pitch);
      VectorBarrier();
    }
  }

  __aicore__ inline void Scale(const LocalTensor<Vector>& term, uint32_t length) const {
    AscendC::Muls(term, term, AlphaAs<Vector>(task_), Signed(length));
    VectorBarrier();
  }

  // A2/A3 cannot divide by a scalar. The carry is spent once a run ends, so it holds the divisor.
  __aicore__ inline void Divide(const LocalTensor<float>& sum, int64_t terms,
                                uint32_t length) const {
    const LocalTensor<float> divisor = carry_.ReinterpretCast<float>();
    AscendC::Duplicate(divisor, static_cast<float>(terms), Signed(length));
    VectorBarrier();
    AscendC::Div(sum, sum, divisor, Signed(length));
    VectorBarrier();
  }

  // 8-bit integers convert to nothing but half, which holds them exactly.
  __aicore__ inline LocalTensor<Vector> Widen(const Bytes& stage, uint32_t slots) const {
    if constexpr (std::is_same<T, Vector>::value) {
      return stage.ReinterpretCast<T>();
    } else if constexpr (Element<T>::kIsNarrowFloat) {
      ConvertExactly(wide_stage_, stage.ReinterpretCast<T>(), slots);
      return wide_stage_;
    } else {
      ConvertExactly(half_stage_, stage.ReinterpretCast<T>(), slots);
      ConvertToNearest(wide_stage_, half_stage_, slots);
      return wide_stage_;
    }
  }

  // Casts saturate, so an 8-bit result is wrapped by shifting its high byte out first.
  __aicore__ inline void Narrow(const Bytes& stage, uint32_t slots) const {
    if constexpr (Element<T>::kIsNarrowFloat) {
      ConvertToNearest(stage.ReinterpretCast<T>(), wide_stage_, slots);
    } else if constexpr (sizeof(T) == 1) {
      const LocalTensor<uint16_t> bits = wide_stage_.template ReinterpretCast<uint16_t>();
      AscendC::ShiftLeft(bits, bits, uint16_t{8}, Signed(slots));
      VectorBarrier();
      AscendC::ShiftRight(bits, bits, uint16_t{8}, Signed(slots));
      VectorBarrier();
      ConvertExactly(half_stage_, wide_stage_, slots);
      ConvertExactly(stage, half_stage_, slots);
    }
  }

  template <typename Reducer>
  __aicore__ inline void ReduceOnScalarUnit(Reducer reducer, const LocalTensor<T>& terms,
                                            const RowBatch& batch) const {
    const LocalTensor<int64_t> totals = carry_.ReinterpretCast<int64_t>();
    for (uint32_t slot = 0; slot < batch.count; ++slot) {
      const StagedRow staged = batch.slots[slot];
      const LocalTensor<T> term = terms[slot * rows_.strip_pitch];
      const int64_t alpha = task_.scaled && staged.is_update ? task_.integer_alpha : 1;
      for (uint32_t i = 0; i < batch.length; ++i) {
        int64_t total = Product().Combine(static_cast<int64_t>(term.GetValue(i)), alpha);
        if (staged.term > 1) total = reducer.Combine(totals.GetValue(i), total);
        if (!staged.ends_run) {
          totals.SetValue(i, total);
        } else if constexpr (std::is_same<Reducer, Mean>::value) {
          term.SetValue(i, static_cast<T>(Mean::Divide(total, staged.term)));
        } else {
          term.SetValue(i, total);
        }
      }
    }
  }

  const ScatterTask& task_;
  const ScatterRows& rows_;
  LocalTensor<Vector> wide_stage_;
  LocalTensor<half> half_stage_;
  Bytes carry_;
};

}  // namespace ascend_scatter
