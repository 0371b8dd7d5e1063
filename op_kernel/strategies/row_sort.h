// Deals chunks of row indices to the cores by position, and sorts each into the workspace. A run
// that is too long is cut short: its first updates are combined here, into one total.
//
// An example with one bucket, in which a run may have 3 records.
//
//   position             0  1  2  3  4  5  6
//   index                4  9  4  4  2  4  4
//
//   sorted rows          2  4  4  4  4  4  9
//   their positions      4  0  2  3  5  6  1
//   the row 2 later      4  4  4  4  9  -  -
//   joins a total        .  x  x  x  .  .  .
//
//   written rows         2  4  4  4  9
//   their values         4  T  5  6  1          T names the total of updates 0, 2 and 3.
#pragma once

#include "../buckets/bucket_keys.h"
#include "../buckets/sorted_chunks.h"
#include "../contract/strategies/row_sort.h"
#include "../primitives/indices.h"
#include "../rows/row_writer.h"
#include "../rows/source_chunk.h"
#include "../rows/strips.h"
#include "../rows/totals.h"
#include "../tiles/chunk_records.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T>
class RowSorter {
 public:
  // A record's value is a position, and sorting only moves those.
  SCATTER_INLINE RowSorter(const Operands& operands, const RowSortTiling& tiling)
      : operands_(operands),
        tiling_(tiling),
        chunks_(tiling.rows.chunks),
        layouts_({OneLaneLayout(), tiling.indices, OneLaneLayout()}),
        sorter_(tiling.task, Reduction::kNone, layouts_, tiling.buffers.records),
        ramp_(Allocate<int32_t>(tiling.buffers.ramp_and_scratch)),
        scratch_({Allocate<int32_t>(tiling.buffers.indices), ramp_[RampLength()],
                  sorter_.scratch().mask}),
        chunk_writer_(operands.workspace, chunks_, tiling.rows.buckets.count,
                      tiling.buffers.chunk_writer),
        sources_(operands, tiling.task, tiling.buffers.sources),
        row_writer_(operands, tiling.task, tiling.rows.batch, tiling.buffers.row_writer) {}

  SCATTER_INLINE void Run() {
    for (int64_t number = AscendC::GetBlockIdx();
         number < int64_t{chunks_.groups} * chunks_.per_group; number += AscendC::GetBlockNum()) {
      const int64_t start = number % chunks_.per_group * tiling_.indices.length;
      const Chunk chunk = Fetch(number / chunks_.per_group, start);
      if (number == AscendC::GetBlockIdx()) SetUp();
      const bool gathers = Gathers(tiling_.task);
      const Bytes* wanted = gathers ? sources_.Fetch(start, chunk.size.positions, ramp_) : nullptr;
      Order<HardEvent::MTE2_V>();
      sorter_.Sort(chunk, {0, tiling_.task.target_length - 1}, BucketKeys(tiling_.rows.buckets),
                   true, wanted);
      Records records = sorter_.Reduce(!Combines(tiling_.task.reduction));
      Words& values = records.values.low;
      if (records.count != 0) {
        if (!gathers) Offset(values, values, static_cast<int32_t>(start), records.count);
        if (chunks_.longest_run > 1) ShortenRuns(records, number);
        if (gathers) values = sources_.ValuesAt(values, records.count, scratch_);
      }
      chunk_writer_.Write(number, records, values);
    }
  }

 private:
  SCATTER_INLINE uint32_t RampLength() const {
    return WordsIn(tiling_.buffers.ramp_and_scratch) / 2;
  }

  // The updates of this chunk are the positions.
  SCATTER_INLINE Chunk Fetch(int64_t group, int64_t start) const {
    const ScatterTask& task = tiling_.task;
    const RowBatchLayout& batch = tiling_.rows.batch;
    GM_ADDR lane =
        StripAt<T>(operands_, task, batch, group * StripsPerRow(task, batch)).operands.indices;
    const Bytes indices = scratch_.first.ReinterpretCast<uint8_t>();
    const Piece size = {1, PieceLength(task.update_count, start, tiling_.indices.length)};
    Order<HardEvent::V_MTE2>();
    const uint32_t slots = LoadIndices(indices, lane + start * task.axis.indices * task.index_bytes,
                                       tiling_.indices, task, size);
    return {indices, ramp_.ReinterpretCast<uint8_t>(), size, slots, size.positions, {}};
  }

  SCATTER_INLINE void SetUp() const {
    sorter_.SetUp();
    FillRamp(ramp_, RampLength(), 1);
    chunk_writer_.SetParcels(kFirstKey, BucketKeys(tiling_.rows.buckets).KeysPerBucket());
  }

  // A record joins a total if its run goes on for `longest_run - 1` places after it. The last one
  // that does then names the total, and the others are dropped.
  SCATTER_INLINE void ShortenRuns(Records& records, int64_t number) {
    const Words keys = records.keys;
    const Words& later_keys = scratch_.second;
    const Words& first = records.spare;
    const Words& second = records.spare_values.low;
    GatherLater(later_keys, keys, records.count, chunks_.longest_run - 1);
    MarkEqual(scratch_.mask, keys, later_keys, records.count);
    const uint32_t hits = Compact(first, keys, scratch_.mask, records.count);
    if (hits == 0) return;
    GatherLater(second, first, hits, 1);
    MarkKeys(scratch_.mask, first, AscendC::CMPMODE::NE, second, hits);
    const uint32_t totals = Compact(second, ramp_, scratch_.mask, hits);
    Runs runs = {first, hits, ramp_, PackLasts(scratch_.first, second, totals), totals};
    MarkEqual(scratch_.mask, keys, later_keys, records.count);
    Compact(first, records.values.low, scratch_.mask, records.count);
    if (Gathers(tiling_.task)) {
      const Pairs& found = sources_.At(first, hits, {second, {}, scratch_.mask});
      runs.positions = found.low;
      runs.weights = found.high;
      MarkEqual(scratch_.mask, keys, later_keys, records.count);
    }
    Compact(second, ramp_, scratch_.mask, records.count);
    const int64_t first_total = number % chunks_.per_group * tiling_.rows.totals_per_chunk;
    WriteTotals(runs, number / chunks_.per_group, first_total);
    NameTotals(runs, static_cast<int32_t>(first_total), second, records.values.low, later_keys);
    MarkKeys(scratch_.mask, keys, AscendC::CMPMODE::NE, later_keys, records.count);
    Compact(first, records.values.low, scratch_.mask, records.count);
    const uint32_t count = Compact(second, keys, scratch_.mask, records.count);
    records = {second, {first, {}}, count, scratch_.second, {}, {}};
  }

  // For each key, the one `distance` places after it. Past the end that is 0.
  SCATTER_NOINLINE void GatherLater(const Words& result, const Words& keys, uint32_t count,
                                    int32_t distance) const {
    const Words& offsets = scratch_.first;
    keys.SetValue(count, 0);
    Order<HardEvent::S_V>();
    Offset(offsets, ramp_, distance, count);
    AtMost(offsets, Signed(count), count);
    Scale(offsets, offsets, kWordBytes, count);
    GatherWords(result, keys, offsets, 0, count);
  }

  SCATTER_INLINE void WriteTotals(const Runs& runs, int64_t group, int64_t first_total) {
    const ScatterTask& task = tiling_.task;
    const RowBatchLayout& batch = tiling_.rows.batch;
    GM_ADDR totals = AfterChunks(operands_.workspace, chunks_);
    const int64_t strips = StripsPerRow(task, batch);
    for (int64_t number = group * strips; number < (group + 1) * strips; ++number) {
      const Strip strip = StripAt<T>(operands_, task, batch, number);
      row_writer_.BeginStrip(
          {strip, UpdateRows<T>(task, batch, strip),
           TotalRows<T>(task, batch, strip, totals, chunks_.groups, first_total)});
      row_writer_.Write(runs, false);
    }
  }

  // `places` says which record each hit is. A record stays if its later key is another.
  SCATTER_INLINE void NameTotals(const Runs& runs, int32_t first_total, const Words& places,
                                 const Words& values, const Words& later_keys) const {
    RunLengths lengths;
    lengths.Start(runs.lasts);
    for (int32_t number = first_total; number < first_total + Signed(runs.count); ++number) {
      const int32_t updates = Signed(lengths.Next());
      const auto place = static_cast<uint32_t>(places.GetValue(lengths.end() - 1));
      values.SetValue(place, ValueOfTotal(tiling_.task, number, updates));
      later_keys.SetValue(place, 0);
    }
    Order<HardEvent::S_V>();
  }

  const Operands& operands_;
  const RowSortTiling& tiling_;
  const SortedChunks& chunks_;
  TileLayouts layouts_;
  ChunkRecords<int32_t, ChunkForm::kOperands> sorter_;
  Words ramp_;
  Scratch scratch_;  // Its first array also takes the indices.
  ChunkWriter chunk_writer_;
  SourceChunk sources_;
  RowWriter<T, Totals::kWritten> row_writer_;
};

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const RowSortTiling& tiling) {
  RowSorter<T>(operands, tiling).Run();
}

}  // namespace ascend_scatter
