// The rows strategy, which moves only the rows that an index names. A job is one strip of columns
// of one owner's rows. Its core scans the indices for those rows, groups the hits by row, and reads
// and writes each row by DMA.
#pragma once

#include "../contract/strategies/rows.h"
#include "../primitives/buffers.h"
#include "../primitives/indices.h"
#include "../primitives/operands.h"
#include "../primitives/slot_table.h"
#include "../primitives/sync.h"
#include "../rows/hit_list.h"
#include "../rows/row_writer.h"
#include "../rows/spill.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T>
class RowScatter {
 public:
  // The hit list holds at most two chunks of indices. So a quarter of its capacity in rows, and as
  // many positions, fit the buffer of one chunk.
  SCATTER_INLINE RowScatter(const Operands& operands, const RowsTiling& tiling)
      : tiling_(tiling),
        task_(tiling.task),
        hits_(tiling.owners, tiling.buffers.hits),
        indices_(tiling.buffers.indices),
        decoded_indices_(Allocate<int32_t>(tiling.buffers.decoded_indices)),
        slot_positions_(Allocate<int32_t>(tiling.buffers.slot_positions)),
        spill_(operands.workspace, tiling.spill_slots, hits_.capacity() / 4),
        writer_(operands, task_, tiling.batch, tiling.buffers.writer) {}

  SCATTER_INLINE void Run(const Operands& operands) {
    const uint32_t strip_length = tiling_.batch.pitch;
    const int64_t strips_per_row = PieceCount(tiling_.row_length, strip_length);
    for (int64_t job = AscendC::GetBlockIdx(); job < tiling_.job_count;
         job += AscendC::GetBlockNum()) {
      const int64_t strip = job / tiling_.owners;
      const int64_t column = strip % strips_per_row * strip_length;
      const Operands lanes =
          LaneAt<T>(operands, task_, strip / strips_per_row * tiling_.row_length + column);
      lane_indices_ = lanes.indices;
      owner_ = job % tiling_.owners;
      writer_.BeginStrip(lanes, PieceLength(tiling_.row_length, column, strip_length));
      spilled_ = false;
      if (tiling_.spill_slots != 0) spilled_ = SpillOwned();
      if (!spilled_ || spill_.count() != 0) UpdateAllWindows();
    }
  }

 private:
  // A window of rows halves when its hits overflow the list, and doubles when they are few. It
  // doubles only after as many rows are done, so it spans at most two thirds of 2^31 rows, and its
  // rows are still valid sort keys.
  SCATTER_INLINE void UpdateAllWindows() {
    int64_t width = tiling_.first_window_rows;
    for (int64_t first = 0; first < task_.target_length;) {
      width = Smaller(width, task_.target_length - first);
      if (!TryWindow({static_cast<int32_t>(first), static_cast<int32_t>(first + width - 1)})) {
        width /= 2;
        continue;
      }
      first += width;
      if (hits_.count() < hits_.capacity() / 4) width *= 2;
    }
  }

  // Writes nothing and returns false if the hits overflow the list and no row may be left half
  // done.
  SCATTER_INLINE bool TryWindow(const Interval& window) {
    hits_.Reset(window);
    BeginScan();
    for (int64_t start = 0; start < ScanLength(); start += ScanStep()) {
      const Candidates owned = NextOwned(start);
      if (!hits_.MakeRoomFor(owned.count)) {
        // If the window is a single row, its run can stay open in UB.
        if (!tiling_.may_store_early && window.first != window.last) return false;
        writer_.PushAll(hits_);
        if (tiling_.may_store_early) writer_.Flush();
        hits_.Reset(window);
      }
      hits_.Append(owned, spilled_ ? 0 : static_cast<int32_t>(start));
    }
    writer_.PushAll(hits_);
    writer_.Flush();
    return true;
  }

  SCATTER_INLINE bool SpillOwned() {
    spill_.Clear();
    BeginScan();
    for (int64_t start = 0; start < ScanLength(); start += ScanStep()) {
      if (!spill_.Add(NextOwned(start), static_cast<int32_t>(start))) return false;
    }
    return true;
  }

  // A scan goes through the spill if there is one, and otherwise through the lane's indices.
  SCATTER_INLINE int64_t ScanLength() const {
    return spilled_ ? spill_.count() : task_.update_count;
  }
  SCATTER_INLINE uint32_t ScanStep() const {
    return spilled_ ? spill_.chunk_length() : tiling_.indices.length;
  }

  // The tables are filled while the first chunk loads.
  SCATTER_INLINE void BeginScan() {
    Fetch(0);
    if (set_up_) return;
    FillSlotTable(slot_positions_, hits_.scratch(), tiling_.indices, {0, 1});
    hits_.SetUp(tiling_.indices);
    set_up_ = true;
  }

  SCATTER_INLINE Candidates NextOwned(int64_t start) {
    const Candidates chunk = fetched_;
    indices_.Swap();
    Fetch(start + ScanStep());
    if (spilled_) return chunk;
    const Words rows = DecodeIndices(decoded_indices_, indices_.front(), task_, chunk.count);
    return hits_.KeepOwned({rows, slot_positions_, chunk.count}, owner_);
  }

  // The first flag lets pipe V read the chunk that was loaded last. The second waits until pipe V
  // is done with the buffer that is loaded now.
  SCATTER_NOINLINE void Fetch(int64_t start) {
    Order<HardEvent::MTE2_V>();
    if (start >= ScanLength()) return;
    Order<HardEvent::V_MTE2>();
    if (spilled_) {
      fetched_ = spill_.Fetch(indices_.back(), start);
      return;
    }
    const Piece size = {1, PieceLength(task_.update_count, start, tiling_.indices.length)};
    fetched_.count =
        LoadIndices(indices_.back(), lane_indices_ + start * task_.axis.indices * task_.index_bytes,
                    tiling_.indices, task_, size);
  }

  const RowsTiling& tiling_;
  const ScatterTask& task_;
  HitList hits_;
  DoubleBuffer indices_;
  Words decoded_indices_;
  Words slot_positions_;
  Spill spill_;
  RowWriter<T, HitUnit::kStepsAlongAxis> writer_;
  GM_ADDR lane_indices_ = nullptr;
  int64_t owner_ = 0;
  Candidates fetched_ = {};
  bool set_up_ = false;
  bool spilled_ = false;
};

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const RowsTiling& tiling) {
  RowScatter<T>(operands, tiling).Run(operands);
}

}  // namespace ascend_scatter
