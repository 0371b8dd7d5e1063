// Takes hits grouped by row, and moves their rows through UB in double-buffered batches.
#pragma once

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../element.h"
#include "../operands.h"
#include "../reducers.h"
#include "../sync.h"
#include "../transfer.h"
#include "hit_list.h"
#include "kernel_operator.h"
#include "row_reducer.h"

namespace ascend_scatter {

template <typename T>
class RowWriter {
 public:
  // With `by_offset`, a hit's row and position count elements of GM, not steps along the axis.
  __aicore__ inline RowWriter(const Operands& operands, const ScatterTiling& tiling, bool by_offset)
      : by_offset_(by_offset),
        task_(tiling.task),
        rows_(tiling.rows),
        stage_(rows_.stage_bytes),
        uniform_(Allocate<uint8_t>(rows_.uniform_bytes)),
        reducer_(tiling) {
    batch_.count = 0;
    if (rows_.uniform_updates) FillUniformRow(operands.updates);
  }

  __aicore__ inline void BeginStrip(const Operands& strip, uint32_t length) {
    strip_ = strip;
    batch_.length = length;
  }

  // Leaves the last row's run open.
  __aicore__ inline void PushAll(HitList& hits) {
    if (hits.count() == 0) return;
    hits.Sort();
    for (uint32_t number = 0; number < hits.count(); ++number) Push(hits.At(number));
  }

  // Ends the open run and stores what is staged, ordered before any later load of those rows.
  __aicore__ inline void Flush() {
    EndRun();
    if (batch_.count != 0) Drain();
    Order<HardEvent::MTE3_MTE2>();
  }

 private:
  static constexpr int64_t kElementBytes = sizeof(T);
  static constexpr int32_t kNoRow = -1;

  __aicore__ inline void Push(const RowHit& hit) {
    if (hit.row != last_.row) EndRun();
    last_ = hit;
    if (task_.reduction == Reduction::kNone) return;
    if (terms_ == 0 && task_.include_self) Load(NextSlot(false), TargetAt(hit.row), RowBursts());
    StageUpdate();
  }

  __aicore__ inline GM_ADDR TargetAt(int32_t row) const {
    return strip_.input + (by_offset_ ? row : TargetOffset(task_, row)) * kElementBytes;
  }

  __aicore__ inline Bursts RowBursts() const { return OneBurst(batch_.length * sizeof(T)); }
  __aicore__ inline uint32_t SlotBytes() const { return rows_.strip_pitch * sizeof(T); }

  // One row of the value that every update has, be it a scalar or a tensor with zero strides.
  __aicore__ inline void FillUniformRow(GM_ADDR updates) const {
    using Bits = typename Element<T>::Bits;
    const LocalTensor<Bits> elements = uniform_.ReinterpretCast<Bits>();
    auto bits = static_cast<Bits>(task_.scalar_bits);
    if (!task_.scalar_updates) {
      Load(uniform_, updates, OneBurst(sizeof(T)));
      Order<HardEvent::MTE2_S>();
      bits = elements.GetValue(0);
    }
    for (uint32_t i = 0; i < kBlockBytes / sizeof(T); ++i) elements.SetValue(i, bits);
    ExtendFirstBlock(uniform_.ReinterpretCast<int32_t>(), SlotBytes() / kWordBytes, 0);
  }

  // A full batch drains only when one more slot is needed, so EndRun finds its last term staged.
  __aicore__ inline Bytes NextSlot(bool is_update) {
    if (batch_.count == rows_.staged_rows) Drain();
    batch_.slots[batch_.count] = {last_.row, is_update, false, ++terms_};
    return stage_.front()[batch_.count++ * SlotBytes()];
  }

  __aicore__ inline void StageUpdate() {
    const Bytes slot = NextSlot(true);
    if (rows_.uniform_updates) {
      AscendC::DataCopy(slot, uniform_, SlotBytes());
    } else {
      const int64_t step = by_offset_ ? 1 : task_.axis.strides.updates;
      Load(slot, strip_.updates + last_.position * step * kElementBytes, RowBursts());
    }
  }

  // Of a row's overwrites, only the last is ever read.
  __aicore__ inline void EndRun() {
    if (last_.row == kNoRow) return;
    if (task_.reduction == Reduction::kNone) StageUpdate();
    batch_.slots[batch_.count - 1].ends_run = true;
    last_.row = kNoRow;
    terms_ = 0;
  }

  __aicore__ inline void Drain() {
    // The stores issued so far read the other buffer, which is filled next. This batch's stores
    // come after these flags, so they overlap that filling.
    Order<HardEvent::MTE3_MTE2>();
    if (rows_.uniform_updates) {
      Order<HardEvent::V_MTE2>();
      Order<HardEvent::MTE3_V>();
    }
    WithReducer(task_.reduction, reducer_, stage_.front(), batch_);
    for (uint32_t slot = 0; slot < batch_.count; ++slot) {
      if (!batch_.slots[slot].ends_run) continue;
      Store(TargetAt(batch_.slots[slot].row), stage_.front()[slot * SlotBytes()], RowBursts());
    }
    stage_.Swap();
    batch_.count = 0;
  }

  bool by_offset_;
  const ScatterTask& task_;
  const ScatterRows& rows_;
  DoubleBuffer stage_;
  Bytes uniform_;
  RowReducer<T> reducer_;
  Operands strip_ = {};
  RowBatch batch_;
  RowHit last_ = {kNoRow, 0};
  int64_t terms_ = 0;
};

}  // namespace ascend_scatter
