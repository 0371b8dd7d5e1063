// The rows strategy, which moves only the rows that an index names. A unit of work is one strip of
// columns of the rows that one owner has. Its core scans the indices for those rows, groups the
// hits by row, and reads and writes each row by DMA.
#pragma once

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../index_filter.h"
#include "../operands.h"
#include "../rows/hit_list.h"
#include "../rows/row_writer.h"
#include "../slot_table.h"
#include "../sync.h"
#include "../transfer.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T>
class RowScatter {
 public:
  __aicore__ inline RowScatter(const Operands& operands, const ScatterTiling& tiling)
      : task_(tiling.task),
        rows_(tiling.rows),
        hits_(rows_),
        indices_(rows_.indices.bytes),
        narrowed_(Allocate<int32_t>(task_.index_bytes == kWordBytes ? 0 : rows_.word_bytes)),
        slot_positions_(Allocate<int32_t>(rows_.word_bytes)),
        writer_(operands, tiling, false) {}

  __aicore__ inline void Run(const Operands& operands) {
    for (int64_t unit = AscendC::GetBlockIdx(); unit < rows_.unit_count;
         unit += AscendC::GetBlockNum()) {
      const int64_t strip = unit / rows_.owners;
      const int64_t inner = strip % rows_.strips * rows_.strip_length;
      const Operands lanes = LaneAt<T>(operands, task_, strip / rows_.strips, inner);
      lane_indices_ = lanes.indices;
      owner_ = unit % rows_.owners;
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
    uint32_t fetched_slots = Fetch(0);
    if (!set_up_) SetUp();
    for (int64_t start = 0; start < task_.axis.extent; start += rows_.chunk_length) {
      const uint32_t slots = fetched_slots;
      indices_.Swap();
      if (start + rows_.chunk_length < task_.axis.extent) {
        fetched_slots = Fetch(start + rows_.chunk_length);
      } else {
        Order<HardEvent::MTE2_V>();
      }
      const Words rows = NarrowIndices(narrowed_, indices_.front(), task_.index_bytes, slots);
      const Candidates owned = hits_.KeepOwned({rows, slot_positions_, slots}, owner_);
      if (!hits_.MakeRoomFor(owned.count)) {
        // A lone row's run just stays open.
        if (!rows_.resumable && window.first != window.last) return false;
        writer_.PushAll(hits_);
        if (rows_.resumable) writer_.Flush();
        hits_.Reset(window);
      }
      hits_.Append(owned, static_cast<int32_t>(start));
    }
    writer_.PushAll(hits_);
    writer_.Flush();
    return true;
  }

  // Once, while the first chunk loads.
  __aicore__ inline void SetUp() {
    FillSlotTable(slot_positions_, hits_.scratch(), rows_.indices, task_.index_bytes, {0, 1});
    hits_.SetUp();
    set_up_ = true;
  }

  // The flags hand the chunk before to pipe V, and take its other buffer back.
  __aicore__ inline uint32_t Fetch(int64_t start) const {
    Order<HardEvent::MTE2_V>();
    Order<HardEvent::V_MTE2>();
    const Box chunk = {1, PieceLength(task_.axis.extent, start, rows_.chunk_length)};
    return LoadIndices(indices_.back(), rows_.indices, task_, chunk,
                       lane_indices_ + start * task_.axis.strides.indices * task_.index_bytes);
  }

  const ScatterTask& task_;
  const ScatterRows& rows_;
  HitList hits_;
  DoubleBuffer indices_;
  Words narrowed_;
  Words slot_positions_;
  RowWriter<T> writer_;
  GM_ADDR lane_indices_ = nullptr;
  int64_t owner_ = 0;
  bool set_up_ = false;
};

template <typename T>
__aicore__ inline void RunRows(const Operands& operands, const ScatterTiling& tiling) {
  RowScatter<T>(operands, tiling).Run(operands);
}

}  // namespace ascend_scatter
