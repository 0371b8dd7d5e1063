// The rows strategy, which moves only the rows that an index names. A unit of work is one strip of
// columns of the rows that one owner has. Its core scans the indices for those rows, groups the
// hits by row, and reads and writes each row by DMA.
#pragma once

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../index_filter.h"
#include "../operands.h"
#include "../rows/hit_list.h"
#include "../rows/owned_spill.h"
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
        narrowed_(Allocate<int32_t>(
            task_.index_bytes == kWordBytes && !task_.wraps ? 0 : rows_.word_bytes)),
        slot_positions_(Allocate<int32_t>(rows_.word_bytes)),
        spill_(operands.workspace, rows_),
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
      spilled_ = false;
      if (rows_.spill_slots != 0) spilled_ = SpillOwned();
      if (!spilled_ || spill_.count() != 0) UpdateAllWindows();
    }
  }

 private:
  // A window of rows halves when its hits overflow the list, and doubles when they are few. So it
  // never spans over two thirds of 2^31 rows, which still makes sort keys.
  __aicore__ inline void UpdateAllWindows() {
    int64_t width = rows_.first_window_rows;
    for (int64_t first = 0; first < task_.target_length;) {
      width = Smaller(width, task_.target_length - first);
      if (!TryWindow({static_cast<int32_t>(first), static_cast<int32_t>(first + width - 1)})) {
        width /= 2;
        continue;
      }
      first += width;
      // Survives (hits_.count() < rows_.hit_capacity / 4 true): too wide a window is halved again.
      if (hits_.count() < rows_.hit_capacity / 4) width *= 2;
    }
  }

  // Writes nothing and returns false if the window's rows cannot each be finished in one go.
  __aicore__ inline bool TryWindow(const Interval& window) {
    hits_.Reset(window);
    BeginScan();
    for (int64_t start = 0; start < ScanLength(); start += ScanStep()) {
      const Candidates owned = NextOwned(start);
      if (!hits_.MakeRoomFor(owned.count)) {
        // A lone row's run just stays open.
        if (!rows_.resumable && window.first != window.last) return false;
        writer_.PushAll(hits_);
        if (rows_.resumable) writer_.Flush();
        hits_.Reset(window);
      }
      hits_.Append(owned, spilled_ ? 0 : static_cast<int32_t>(start));
    }
    writer_.PushAll(hits_);
    writer_.Flush();
    return true;
  }

  __aicore__ inline bool SpillOwned() {
    spill_.Clear();
    BeginScan();
    for (int64_t start = 0; start < ScanLength(); start += ScanStep()) {
      if (!spill_.Add(NextOwned(start), static_cast<int32_t>(start))) return false;
    }
    return true;
  }

  // A scan goes through the spill if there is one, and otherwise through the lane's indices.
  __aicore__ inline int64_t ScanLength() const {
    return spilled_ ? spill_.count() : task_.axis.extent;
  }
  __aicore__ inline uint32_t ScanStep() const {
    return spilled_ ? spill_.chunk_length() : rows_.chunk_length;
  }

  __aicore__ inline void BeginScan() {
    Fetch(0);
    if (set_up_) return;
    FillSlotTable(slot_positions_, hits_.scratch(), rows_.indices, task_.index_bytes, {0, 1});
    hits_.SetUp();
    set_up_ = true;
  }

  __aicore__ inline Candidates NextOwned(int64_t start) {
    const Candidates chunk = fetched_;
    indices_.Swap();
    Fetch(start + ScanStep());
    if (spilled_) return chunk;
    const Words rows = DecodeIndices(narrowed_, indices_.front(), task_, chunk.count);
    return hits_.KeepOwned({rows, slot_positions_, chunk.count}, owner_);
  }

  // The flags hand the chunk before to pipe V, and take its other buffer back.
  __aicore__ inline void Fetch(int64_t start) {
    Order<HardEvent::MTE2_V>();
    if (start >= ScanLength()) return;
    Order<HardEvent::V_MTE2>();
    if (spilled_) {
      fetched_ = spill_.Fetch(indices_.back(), start);
      return;
    }
    const Box chunk = {1, PieceLength(task_.axis.extent, start, rows_.chunk_length)};
    fetched_.count =
        LoadIndices(indices_.back(), rows_.indices, task_, chunk,
                    lane_indices_ + start * task_.axis.strides.indices * task_.index_bytes);
  }

  const ScatterTask& task_;
  const ScatterRows& rows_;
  HitList hits_;
  DoubleBuffer indices_;
  Words narrowed_;
  Words slot_positions_;
  OwnedSpill spill_;
  RowWriter<T> writer_;
  GM_ADDR lane_indices_ = nullptr;
  int64_t owner_ = 0;
  Candidates fetched_ = {};
  bool set_up_ = false;
  bool spilled_ = false;
};

template <typename T>
__aicore__ inline void RunRows(const Operands& operands, const ScatterTiling& tiling) {
  RowScatter<T>(operands, tiling).Run(operands);
}

}  // namespace ascend_scatter
