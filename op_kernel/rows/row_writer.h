// Takes hits that are grouped by row, and moves their rows through UB in double-buffered batches.
#pragma once

#include "../contract/rows.h"
#include "../numerics/element.h"
#include "../numerics/reductions.h"
#include "../primitives/buffers.h"
#include "../primitives/operands.h"
#include "../primitives/ramp.h"
#include "../primitives/sync.h"
#include "../primitives/transfer.h"
#include "hit_list.h"
#include "kernel_operator.h"
#include "row_reducer.h"

namespace ascend_scatter {

// What the row and the position of a hit count.
enum class HitUnit : uint8_t { kStepsAlongAxis, kElementsOfGm };

template <typename T, HitUnit kUnit>
class RowWriter {
 public:
  SCATTER_INLINE RowWriter(const Operands& operands, const ScatterTask& task,
                           const RowBatchLayout& layout, const RowWriterBuffers& buffers)
      : task_(task),
        layout_(layout),
        batches_(buffers.batches),
        uniform_row_(Allocate<uint8_t>(buffers.uniform_row)),
        reducer_(task, layout.pitch, buffers.reducer) {
    batch_.count = 0;
    if (layout_.uniform_updates) FillUniformRow(operands.updates);
  }

  SCATTER_INLINE void BeginStrip(const Operands& strip, uint32_t length) {
    strip_ = strip;
    batch_.length = length;
  }

  // Leaves the last row's run open, so that more hits may join it.
  SCATTER_NOINLINE void PushAll(HitList& hits) {
    if (hits.count() == 0) return;
    hits.Sort();
    for (uint32_t number = 0; number < hits.count(); ++number) Push(hits.At(number));
  }

  // Ends the open run and stores the batch, ordered before any later load of those rows.
  SCATTER_NOINLINE void Flush() {
    EndRun();
    if (batch_.count != 0) StoreBatch();
    Order<HardEvent::MTE3_MTE2>();
  }

 private:
  static constexpr int64_t kElementBytes = sizeof(T);
  static constexpr int32_t kNoRow = -1;

  SCATTER_INLINE void Push(const RowHit& hit) {
    if (hit.row != last_.row) EndRun();
    last_ = hit;
    if (!Combines(task_.reduction)) return;
    if (run_length_ == 0 && task_.include_self) Load(NextRow(false), TargetAt(hit.row), RowBytes());
    LoadUpdate();
  }

  SCATTER_INLINE GM_ADDR TargetAt(int32_t row) const {
    return strip_.input +
           (kUnit == HitUnit::kElementsOfGm ? row : TargetOffset(task_, row)) * kElementBytes;
  }

  SCATTER_INLINE uint32_t RowBytes() const { return batch_.length * sizeof(T); }
  SCATTER_INLINE uint32_t PitchBytes() const { return layout_.pitch * uint32_t{sizeof(T)}; }

  // The one value of all updates is a scalar, or the only element of a tensor with zero strides.
  SCATTER_INLINE void FillUniformRow(GM_ADDR updates) const {
    using Bits = typename Element<T>::Bits;
    const LocalTensor<Bits> elements = uniform_row_.ReinterpretCast<Bits>();
    auto bits = static_cast<Bits>(task_.scalar_bits);
    if (!task_.scalar_updates) {
      Load(uniform_row_, updates, sizeof(T));
      Order<HardEvent::MTE2_S>();
      bits = elements.GetValue(0);
    }
    for (uint32_t i = 0; i < kBlockBytes / sizeof(T); ++i) elements.SetValue(i, bits);
    ExtendFirstBlock(uniform_row_.ReinterpretCast<int32_t>(), PitchBytes() / kWordBytes, 0);
  }

  // A full batch is stored only when one more row is needed. So when a run ends, its last row is
  // still in the batch.
  SCATTER_INLINE Bytes NextRow(bool is_update) {
    if (batch_.count == layout_.rows) StoreBatch();
    batch_.rows[batch_.count] = {last_.row, is_update, false, ++run_length_};
    return batches_.front()[batch_.count++ * PitchBytes()];
  }

  SCATTER_INLINE void LoadUpdate() {
    const Bytes row = NextRow(true);
    if (layout_.uniform_updates) {
      AscendC::DataCopy(row, uniform_row_, PitchBytes());
    } else {
      const int64_t step = kUnit == HitUnit::kElementsOfGm ? 1 : task_.axis.updates;
      Load(row, strip_.updates + last_.position * step * kElementBytes, RowBytes());
    }
  }

  // Of the updates that overwrite one row, only the last is loaded.
  SCATTER_INLINE void EndRun() {
    if (last_.row == kNoRow) return;
    if (!Combines(task_.reduction)) LoadUpdate();
    batch_.rows[batch_.count - 1].ends_run = true;
    last_.row = kNoRow;
    run_length_ = 0;
  }

  SCATTER_NOINLINE void StoreBatch() {
    // The stores issued so far read the other buffer, which is filled next. This batch's stores
    // come after these flags, so they overlap that filling.
    Order<HardEvent::MTE3_MTE2>();
    if (layout_.uniform_updates) {
      Order<HardEvent::V_MTE2>();
      Order<HardEvent::MTE3_V>();
    }
    reducer_.Reduce(batches_.front(), batch_);
    for (uint32_t number = 0; number < batch_.count; ++number) {
      if (!batch_.rows[number].ends_run) continue;
      Store(TargetAt(batch_.rows[number].target), batches_.front()[number * PitchBytes()],
            RowBytes());
    }
    batches_.Swap();
    batch_.count = 0;
  }

  const ScatterTask& task_;
  const RowBatchLayout& layout_;
  DoubleBuffer batches_;
  Bytes uniform_row_;
  RowReducer<T> reducer_;
  Operands strip_ = {};
  RowBatch batch_;
  RowHit last_ = {kNoRow, 0};
  int64_t run_length_ = 0;
};

}  // namespace ascend_scatter
