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

struct RowSource {
  GM_ADDR address;
  RowKind kind;
  int32_t count;  // Of the updates in it.
};

// `Places` says where things are in GM: the Target of a hit's row, and the Update at its position.
template <typename T, typename Places>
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

  SCATTER_INLINE void BeginStrip(const Places& places, uint32_t length) {
    places_ = places;
    batch_.length = length;
  }

  SCATTER_INLINE void Push(const RowHit& hit) {
    if (hit.row != last_.row) EndRun();
    last_ = hit;
    if (!Combines(task_.reduction)) return;
    if (run_length_ == 0 && task_.include_self)
      Load(NextRow(RowKind::kOld, 1), places_.Target(hit.row), RowBytes());
    LoadUpdate();
  }

  // Leaves the last row's run open, so that more hits may join it.
  SCATTER_NOINLINE void PushAll(HitList& hits) {
    if (hits.count() == 0) return;
    hits.Sort();
    for (uint32_t number = 0; number < hits.count(); ++number) {
      RowHit hit = hits.At(number);
      // Only the last hit of a row that is overwritten matters.
      if (!Combines(task_.reduction) && hit.row == last_.row) hits.SkipWithinRun(number, hit);
      Push(hit);
    }
  }

  // Ends the open run and stores the batch, ordered before any later load of those rows.
  SCATTER_NOINLINE void Flush() {
    EndRun();
    if (batch_.count != 0) StoreBatch();
    Order<HardEvent::MTE3_MTE2>();
  }

 private:
  static constexpr bool kHasWideTotals =
      Element<T>::kIsNarrowFloat && Places::kTotals != Totals::kNone;
  static constexpr int32_t kNoRow = -1;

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
  SCATTER_INLINE Bytes NextRow(RowKind kind, int32_t count) {
    const uint32_t slots = kHasWideTotals && kind == RowKind::kTotal ? 2 : 1;
    if (batch_.count + slots > layout_.rows) StoreBatch();
    const Bytes row = batches_.front()[batch_.count * PitchBytes()];
    if (slots == 2) batch_.rows[batch_.count++] = {last_.row, RowKind::kFirstHalf, false, false, 0};
    batch_.rows[batch_.count++] = {last_.row, kind, run_length_ == 0, false, run_length_ + count};
    run_length_ += count;
    return row;
  }

  SCATTER_INLINE void LoadUpdate() {
    const RowSource source = places_.Update(last_.position);
    const Bytes row = NextRow(source.kind, source.count);
    if (source.kind == RowKind::kTotal) {
      Load(row, source.address, batch_.length * sizeof(typename Element<T>::Scalar));
    } else if (layout_.uniform_updates) {
      AscendC::DataCopy(row, uniform_row_, PitchBytes());
    } else {
      Load(row, source.address, RowBytes());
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
    const Bytes results = reducer_.Reduce(batches_.front(), batch_);
    constexpr uint32_t kScale = kHasWideTotals && Places::kTotals == Totals::kWritten ? 2 : 1;
    for (uint32_t number = 0; number < batch_.count; ++number) {
      if (!batch_.rows[number].ends_run) continue;
      Store(places_.Target(batch_.rows[number].target), results[number * kScale * PitchBytes()],
            kScale * RowBytes());
    }
    batches_.Swap();
    batch_.count = 0;
  }

  const ScatterTask& task_;
  const RowBatchLayout& layout_;
  DoubleBuffer batches_;
  Bytes uniform_row_;
  RowReducer<T, Places::kTotals> reducer_;
  Places places_ = {};
  RowBatch batch_;
  RowHit last_ = {kNoRow, 0};
  int64_t run_length_ = 0;
};

}  // namespace ascend_scatter
