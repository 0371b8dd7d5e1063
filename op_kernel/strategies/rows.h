// The rows strategy, which moves only the rows that an index names. A job is one strip of columns
// of one owner's rows. Its core scans the indices for those rows, sorts the hits by row, and reads
// and writes each row by DMA.
#pragma once

#include "../buckets/bucket_keys.h"
#include "../contract/strategies/rows.h"
#include "../primitives/indices.h"
#include "../primitives/slot_table.h"
#include "../primitives/tuples.h"
#include "../rows/hit_list.h"
#include "../rows/row_writer.h"
#include "../rows/source_chunk.h"
#include "../rows/strips.h"
#include "../rows/windows.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T>
class RowScatter {
 public:
  SCATTER_INLINE RowScatter(const Operands& operands, const RowsTiling& tiling)
      : tiling_(tiling),
        task_(tiling.task),
        hits_(tiling.buffers.hits),
        indices_(tiling.buffers.indices),
        decoded_indices_(Allocate<int32_t>(tiling.buffers.decoded_indices)),
        slot_positions_(Allocate<int32_t>(tiling.buffers.slot_positions)),
        owned_(Allocate<uint8_t>(tiling.buffers.owned)),
        int32_tuples_(Allocate<int32_t>(tiling.buffers.int32_tuples)),
        sources_(operands, task_, tiling.buffers.sources),
        writer_(operands, task_, tiling.batch, tiling.buffers.writer) {}

  SCATTER_INLINE void Run(const Operands& operands) {
    for (int64_t job = AscendC::GetBlockIdx(); job < tiling_.job_count;
         job += AscendC::GetBlockNum()) {
      const Strip strip = StripAt<T>(operands, task_, tiling_.batch, job / tiling_.owners);
      lane_indices_ = strip.operands.indices;
      owner_ = job % tiling_.owners;
      writer_.BeginStrip({strip, UpdateRows<T>(task_, tiling_.batch, strip),
                          TargetRows<T>(task_, tiling_.batch, strip, operands)});
      UpdateAllWindows(*this, hits_, writer_, {0, task_.target_length - 1},
                       tiling_.first_window_rows);
    }
  }

  // The tables are filled while the first chunk loads.
  SCATTER_INLINE void BeginScan() {
    Fetch(0);
    if (set_up_) return;
    hits_.SetUp();
    if (tiling_.indices.layout.bursts_along_axis) {
      slot_positions_ = hits_.ramp();
    } else {
      FillSlotTable(slot_positions_, hits_.scratch(), tiling_.indices, {0, 1});
    }
    set_up_ = true;
  }

  SCATTER_INLINE bool ScanDone() const { return start_ >= task_.update_count; }

  SCATTER_INLINE Candidates Next() {
    const auto first_position = static_cast<int32_t>(start_);
    const uint32_t slots = fetched_slots_ / tiling_.coordinates;
    indices_.Swap();
    Fetch(start_ + tiling_.indices.length);
    const Words rows = Decode(indices_.front(), slots);
    if (task_.traps) TestShare(rows, slots, first_position);
    Candidates candidates = {rows, slot_positions_, slots, first_position, MarkOwned(rows, slots)};
    if (Gathers(task_)) sources_.FetchFor(candidates, hits_.ramp());
    return candidates;
  }

 private:
  SCATTER_INLINE Words Decode(const Bytes& raw, uint32_t count) const {
    const uint32_t depth = tiling_.coordinates;
    if (depth == 1) return DecodeIndices(decoded_indices_, raw, task_, count);
    FlattenTuples(decoded_indices_,
                  IndicesAsInt32(int32_tuples_, raw, task_.index_bytes, count * depth),
                  {task_.dims + (kMaxRank - 1 - depth), depth, task_.wraps}, hits_.ramp(),
                  hits_.scratch(), count);
    return decoded_indices_;
  }

  // Every owner scans every chunk, so they take turns to test them.
  SCATTER_INLINE void TestShare(const Words& rows, uint32_t slots, int32_t first_position) const {
    const uint32_t length = tiling_.indices.length;
    if (static_cast<uint32_t>(first_position) / length % tiling_.owners != owner_) return;
    TrapIfOffAxis(hits_.scratch().mask, hits_.scratch().first,
                  {rows, slots, PieceLength(task_.update_count, first_position, length)},
                  task_.target_length);
  }

  // The first flag lets pipe V read the chunk that was loaded last. The second waits until pipe V
  // is done with the buffer that is loaded now.
  SCATTER_NOINLINE void Fetch(int64_t start) {
    start_ = start;
    Order<HardEvent::MTE2_V>();
    if (ScanDone()) return;
    Order<HardEvent::V_MTE2>();
    const Piece size = {
        1, PieceLength(task_.update_count, start, tiling_.indices.length) * tiling_.coordinates};
    fetched_slots_ =
        LoadIndices(indices_.back(), lane_indices_ + start * task_.axis.indices * task_.index_bytes,
                    tiling_.indices, task_, size);
  }

  // A multiplicative hash gives each row its owner, so that neighbouring rows, as in a KV cache,
  // spread over the cores. An owner has one interval of hashes.
  SCATTER_INLINE const Bytes* MarkOwned(const Words& rows, uint32_t count) const {
    constexpr int64_t kHashes = int64_t{1} << 32U;
    const int64_t owners = tiling_.owners;
    if (owners == 1) return nullptr;
    const Interval hashes = {static_cast<int32_t>(INT32_MIN + kHashes * owner_ / owners),
                             static_cast<int32_t>(INT32_MIN + kHashes * (owner_ + 1) / owners - 1)};
    const Scratch& scratch = hits_.scratch();
    Scale(scratch.first, rows, kGoldenRatio, count);
    if (owners == 2) {
      MarkInRange(owned_, scratch.second, scratch.first, hashes, count);
    } else {
      MarkInShortRange(owned_, scratch.second, scratch.first, hashes, count);
    }
    return &owned_;
  }

  const RowsTiling& tiling_;
  const ScatterTask& task_;
  HitList hits_;
  DoubleBuffer indices_;
  Words decoded_indices_;
  Words slot_positions_;
  Bytes owned_;
  Words int32_tuples_;
  SourceChunk sources_;
  RowWriter<T> writer_;
  GM_ADDR lane_indices_ = nullptr;
  int64_t owner_ = 0;
  int64_t start_ = 0;  // Of the chunk that was fetched last.
  uint32_t fetched_slots_ = 0;
  bool set_up_ = false;
};

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const RowsTiling& tiling) {
  RowScatter<T>(operands, tiling).Run(operands);
}

}  // namespace ascend_scatter
