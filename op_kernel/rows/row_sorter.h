// Deals chunks of row indices to the cores by position, and sorts each into the workspace. A run
// that is too long is cut short: its first updates are combined here, into one total.
#pragma once

#include "../buckets/chunk_keys.h"
#include "../buckets/sorted_chunks.h"
#include "../contract/strategies/merged_rows.h"
#include "../primitives/indices.h"
#include "../primitives/slot_table.h"
#include "../runs/run_reducer.h"
#include "kernel_operator.h"
#include "row_writer.h"
#include "strips.h"
#include "totals.h"

namespace ascend_scatter {

// A hit's row is the number of a total.
template <typename T>
struct TotalRows : RowSources<T> {
  static constexpr Totals kTotals = Totals::kWritten;

  SCATTER_INLINE GM_ADDR Target(int32_t number) const { return this->Total(number); }
};

template <typename T>
class RowSorter {
 public:
  // A record's value is a position, and sorting only moves those.
  SCATTER_INLINE RowSorter(const Operands& operands, const RowSortTiling& tiling)
      : operands_(operands),
        tiling_(tiling),
        chunks_(tiling.rows.chunks),
        runs_(Reduction::kNone, tiling.buffers.runs),
        ramp_(runs_.tools().ramp),
        scratch_(runs_.tools().scratch),
        indices_(Allocate<uint8_t>(tiling.buffers.indices)),
        slot_positions_(Allocate<int32_t>(tiling.buffers.slot_positions)),
        chunk_writer_(chunks_, tiling.rows.buckets, tiling.buffers.chunk_writer),
        row_writer_(operands, tiling.task, tiling.rows.batch, tiling.buffers.row_writer) {}

  SCATTER_INLINE void Run() {
    for (int64_t number = AscendC::GetBlockIdx();
         number < int64_t{chunks_.groups} * chunks_.per_group; number += AscendC::GetBlockNum()) {
      const int64_t start = number % chunks_.per_group * tiling_.indices.length;
      const uint32_t slots = Fetch(number / chunks_.per_group, start);
      if (number == AscendC::GetBlockIdx()) SetUp();
      Order<HardEvent::MTE2_V>();
      Order<HardEvent::MTE3_V>();
      Records records = {};
      if (const uint32_t count = WriteKeys(runs_, tiling_.task, tiling_.rows.buckets,
                                           {indices_, slots, slot_positions_, {}});
          count != 0) {
        records = runs_.Reduce(count, {ramp_, false}, !Combines(tiling_.task.reduction));
        Offset(records.values.low, records.values.low, static_cast<int32_t>(start), records.count);
        if (chunks_.longest_run > 1) ShortenRuns(records, number);
      }
      chunk_writer_.Write(operands_.workspace, number, records.sentinels, records.values.low,
                          records.count, scratch_);
    }
  }

 private:
  // For each run that is too long, the places of its first record and of the last one to drop.
  struct LongRuns {
    Words firsts;
    Words lasts;
    uint32_t count;
  };

  SCATTER_INLINE uint32_t Fetch(int64_t group, int64_t start) const {
    const ScatterTask& task = tiling_.task;
    GM_ADDR lane = LaneAt<T>(operands_, task, group * tiling_.rows.length).indices;
    Order<HardEvent::V_MTE2>();
    return LoadIndices(indices_, lane + start * task.axis.indices * task.index_bytes,
                       tiling_.indices, task,
                       {1, PieceLength(task.update_count, start, tiling_.indices.length)});
  }

  SCATTER_INLINE void SetUp() const {
    runs_.SetUp();
    chunk_writer_.SetUp(ramp_);
    FillSlotTable(slot_positions_, scratch_, tiling_.indices, {0, 1});
  }

  // A record is dropped if the one `longest_run` places after it has the same key. The first record
  // that stays then names the total of itself and the dropped ones.
  SCATTER_INLINE void ShortenRuns(Records& records, int64_t number) {
    const Words keys = records.keys();
    const Words& later_keys = scratch_.second;
    keys.SetValue(records.count, 0);
    Order<HardEvent::S_V>();
    GatherKeys(later_keys, records, chunks_.longest_run);
    const LongRuns runs = FindLongRuns(records, later_keys);
    if (runs.count == 0) return;
    WriteTotals(runs, records.values.low, number);
    const Records shortened = {records.spare_scratch.first, {records.spare, {}}, 0, {}, {}};
    MarkKeys(scratch_.mask, keys, AscendC::CMPMODE::NE, later_keys, records.count);
    WriteSentinels(shortened.sentinels);
    Compact(shortened.values.low, records.values.low, scratch_.mask, records.count);
    const uint32_t count = Compact(shortened.keys(), keys, scratch_.mask, records.count);
    records = shortened;
    records.count = count;
  }

  // For each record, the key `distance` places after it. Past the end that is 0.
  SCATTER_INLINE void GatherKeys(const Words& result, const Records& records,
                                 int32_t distance) const {
    const Words& offsets = scratch_.first;
    Offset(offsets, ramp_, Signed(kBlockWords) + distance, records.count);
    AtMost(offsets, Signed(kBlockWords + records.count), records.count);
    Scale(offsets, offsets, kWordBytes, records.count);
    GatherWords(result, records.sentinels, offsets, 0, records.count);
  }

  SCATTER_INLINE LongRuns FindLongRuns(const Records& records, const Words& later_keys) const {
    const uint32_t count = FindEdges(records.spare, records, later_keys, -1);
    if (count != 0) FindEdges(scratch_.first, records, later_keys, chunks_.longest_run + 1);
    return {records.spare, scratch_.first, count};
  }

  // Lists the dropped records whose key differs from the key `distance` places after them.
  SCATTER_NOINLINE uint32_t FindEdges(const Words& places, const Records& records,
                                      const Words& later_keys, int32_t distance) const {
    const Words& others = records.spare_scratch.first;
    GatherKeys(others, records, distance);
    MarkEqual(scratch_.mask, records.keys(), later_keys, records.count);
    Choose(others, scratch_.mask, others, records.keys(), records.count);
    MarkKeys(scratch_.mask, others, AscendC::CMPMODE::NE, records.keys(), records.count);
    return Compact(places, ramp_, scratch_.mask, records.count);
  }

  SCATTER_INLINE void WriteTotals(const LongRuns& runs, const Words& positions, int64_t number) {
    const SortedRows& rows = tiling_.rows;
    const int64_t strips = PieceCount(rows.length, rows.batch.pitch);
    const auto first_total =
        static_cast<int32_t>(number % chunks_.per_group * TotalsPerChunk(chunks_));
    for (int64_t column = 0; column < strips; ++column) {
      const Strip strip = StripAt<T>(operands_, tiling_.task, rows.length, rows.batch.pitch,
                                     number / chunks_.per_group * strips + column);
      const TotalRows<T> places = {RowSources<T>::Of(tiling_.task, rows, strip)};
      row_writer_.BeginStrip(places, strip.length);
      for (uint32_t run = 0; run < runs.count; ++run) {
        const int32_t total = first_total + Signed(run);
        const auto first = static_cast<uint32_t>(runs.firsts.GetValue(run));
        const auto kept = static_cast<uint32_t>(runs.lasts.GetValue(run)) + 1;
        for (uint32_t place = first; place <= kept; ++place)
          row_writer_.Push({total, positions.GetValue(place)});
        if (column == strips - 1)
          positions.SetValue(kept, places.ValueOfTotal(total, kept - first + 1));
      }
      row_writer_.Flush();
    }
    Order<HardEvent::S_V>();
  }

  const Operands& operands_;
  const RowSortTiling& tiling_;
  const SortedChunks& chunks_;
  RunReducer<int32_t> runs_;
  const Words& ramp_;
  const Scratch& scratch_;
  Bytes indices_;
  Words slot_positions_;
  ChunkWriter chunk_writer_;
  RowWriter<T, TotalRows<T>> row_writer_;
};

}  // namespace ascend_scatter
