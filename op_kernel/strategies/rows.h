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
#include "../rows/strips.h"
#include "../rows/windows.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T>
struct OperandRows {
  static constexpr Totals kTotals = Totals::kNone;
  const ScatterTask* task;
  Operands strip;

  SCATTER_INLINE GM_ADDR Target(int32_t row) const {
    return strip.input + TargetOffset(*task, row) * int64_t{sizeof(T)};
  }
  SCATTER_INLINE RowSource Update(int32_t position) const {
    return {strip.updates + position * task->axis.updates * int64_t{sizeof(T)}, RowKind::kUpdate,
            1};
  }
};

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
    for (int64_t job = AscendC::GetBlockIdx(); job < tiling_.job_count;
         job += AscendC::GetBlockNum()) {
      const Strip strip = StripAt<T>(operands, task_, tiling_.row_length, tiling_.batch.pitch,
                                     job / tiling_.owners);
      lane_indices_ = strip.operands.indices;
      owner_ = job % tiling_.owners;
      writer_.BeginStrip({&task_, strip.operands}, strip.length);
      spilled_ = false;
      if (tiling_.spill_slots != 0) spilled_ = SpillOwned();
      if (!spilled_ || spill_.count() != 0)
        UpdateAllWindows(*this, hits_, writer_, {0, task_.target_length - 1}, tiling_.windows);
    }
  }

  // A scan goes through the spill if there is one, and otherwise through the lane's indices. The
  // tables are filled while the first chunk loads.
  SCATTER_INLINE void BeginScan() {
    start_ = 0;
    Fetch(0);
    if (set_up_) return;
    FillSlotTable(slot_positions_, hits_.scratch(), tiling_.indices, {0, 1});
    hits_.SetUp(tiling_.indices);
    set_up_ = true;
  }

  SCATTER_INLINE bool ScanDone() const { return start_ >= ScanLength(); }
  // What to add to the positions of the next candidates.
  SCATTER_INLINE int32_t FirstPosition() const {
    return spilled_ ? 0 : static_cast<int32_t>(start_);
  }

  SCATTER_INLINE Candidates Next() {
    const Candidates chunk = fetched_;
    indices_.Swap();
    start_ += spilled_ ? spill_.chunk_length() : tiling_.indices.length;
    Fetch(start_);
    if (spilled_) return chunk;
    const Words rows = DecodeIndices(decoded_indices_, indices_.front(), task_, chunk.count);
    return hits_.KeepOwned({rows, slot_positions_, chunk.count}, owner_);
  }

 private:
  SCATTER_INLINE bool SpillOwned() {
    spill_.Clear();
    for (BeginScan(); !ScanDone();) {
      const int32_t first_position = FirstPosition();
      if (!spill_.Add(Next(), first_position)) return false;
    }
    return true;
  }

  SCATTER_INLINE int64_t ScanLength() const {
    return spilled_ ? spill_.count() : task_.update_count;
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
  RowWriter<T, OperandRows<T>> writer_;
  GM_ADDR lane_indices_ = nullptr;
  int64_t owner_ = 0;
  int64_t start_ = 0;
  Candidates fetched_ = {};
  bool set_up_ = false;
  bool spilled_ = false;
};

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const RowsTiling& tiling) {
  RowScatter<T>(operands, tiling).Run(operands);
}

}  // namespace ascend_scatter
