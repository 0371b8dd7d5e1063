// The kernel of the rows strategy, which moves only the rows that an index names. A unit of work is
// one strip of columns of the rows that one owner has. Its core scans the indices for those rows,
// groups the hits by row, and reads and writes each row by DMA.
#pragma once

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../operands.h"
#include "../sync.h"
#include "../transfer.h"
#include "kernel_operator.h"
#include "rows/hit_list.h"
#include "rows/row_writer.h"

namespace ascend_scatter {

template <typename T>
class RowScatter {
 public:
  __aicore__ inline RowScatter(const Operands& operands, const ScatterTiling& tiling)
      : operands_(operands),
        task_(tiling.task),
        rows_(tiling.rows),
        hits_(tiling),
        indices_(rows_.indices.bytes),
        writer_(operands, tiling) {}

  __aicore__ inline void Run() {
    for (int64_t unit = AscendC::GetBlockIdx(); unit < rows_.unit_count;
         unit += AscendC::GetBlockNum()) {
      const int64_t strip = unit / rows_.owners;
      const int64_t inner = strip % rows_.strips * rows_.strip_length;
      const Operands lanes = LaneAt<T>(operands_, task_, strip / rows_.strips, inner);
      lane_indices_ = lanes.indices;
      owned_hashes_ = HashesOf(unit % rows_.owners, rows_.owners);
      writer_.BeginStrip(lanes, PieceLength(task_.inner.extent, inner, rows_.strip_length));
      UpdateAllWindows();
    }
  }

 private:
  // A window of rows halves when its hits overflow the list, and doubles when they are few.
  __aicore__ inline void UpdateAllWindows() {
    int64_t width = rows_.first_window_rows;
    for (int64_t first = 0; first < task_.target_length;) {
      width = Smaller(width, task_.target_length - first);
      if (!TryWindow({static_cast<int32_t>(first), static_cast<int32_t>(first + width - 1)})) {
        width /= 2;
        continue;
      }
      first += width;
      if (hits_.count() < rows_.hit_capacity / 4) {
        width = Smaller(2 * width, int64_t{kMaxWindowRows});
      }
    }
  }

  // Writes nothing and returns false if the window's rows cannot each be finished in one go.
  __aicore__ inline bool TryWindow(const Interval& window) {
    hits_.Reset(window);
    Prefetch(0);
    for (int64_t start = 0; start < task_.axis.extent; start += rows_.chunk_length) {
      const uint32_t slots = UbSpanBytes(IndexBursts(start)) / task_.index_bytes;
      indices_.Swap();
      Order<HardEvent::MTE2_V>();
      if (!hits_.MakeRoomFor(slots)) {
        // A lone row's run just stays open.
        if (!rows_.resumable && window.first != window.last) return false;
        PushHits();
        if (rows_.resumable) writer_.Flush();
        hits_.Reset(window);
      }
      if (start + rows_.chunk_length < task_.axis.extent) Prefetch(start + rows_.chunk_length);
      hits_.Append(indices_.front(), slots, static_cast<int32_t>(start), owned_hashes_);
    }
    PushHits();
    writer_.Flush();
    return true;
  }

  __aicore__ inline Bursts IndexBursts(int64_t start) const {
    const Box chunk = {1, PieceLength(task_.axis.extent, start, rows_.chunk_length)};
    return PanelBursts(rows_.indices, chunk, 0, task_.axis.strides.indices, task_.index_bytes);
  }

  __aicore__ inline void Prefetch(int64_t start) const {
    Order<HardEvent::V_MTE2>();
    Load(indices_.back(), lane_indices_ + start * task_.axis.strides.indices * task_.index_bytes,
         IndexBursts(start));
  }

  __aicore__ inline void PushHits() {
    if (hits_.count() == 0) return;
    hits_.Sort();
    for (uint32_t number = 0; number < hits_.count(); ++number) writer_.Push(hits_.At(number));
  }

  Operands operands_;
  const ScatterTask& task_;
  const ScatterRows& rows_;
  HitList hits_;
  DoubleBuffer indices_;
  RowWriter<T> writer_;
  GM_ADDR lane_indices_ = nullptr;
  Interval owned_hashes_ = {0, 0};
};

}  // namespace ascend_scatter
