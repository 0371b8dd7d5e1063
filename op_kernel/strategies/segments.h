// The strategy for indices that ascend, which needs no sort. A job is one strip
// of columns of one chunk. A run belongs to the chunk in which it starts. The first launch combines
// each part of a run that lies in a later chunk into a total, and the last launch adds those.
#pragma once

#include "../contract/strategies/segments.h"
#include "../rows/hit_list.h"
#include "../rows/row_writer.h"
#include "../rows/source_chunk.h"
#include "../rows/strips.h"
#include "../rows/totals.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T, Totals kRole>
class SegmentReducer {
 public:
  SCATTER_INLINE SegmentReducer(const Operands& operands, const ScatterTask& task,
                                const SegmentChunks& chunks, const SegmentBuffers& buffers)
      : operands_(operands),
        task_(task),
        chunks_(chunks),
        hits_(buffers.hits),
        previous_row_(Allocate<int32_t>(buffers.rows)),
        rows_(previous_row_[kBlockWords]),
        int64_rows_(Allocate<uint8_t>(buffers.int64_rows)),
        values_(Allocate<int32_t>(buffers.values)),
        sources_(operands, task, buffers.sources),
        writer_(operands, task, chunks.batch, buffers.writer) {}

  SCATTER_INLINE void Run() {
    const int64_t strips = chunks_.groups * StripsPerRow(task_, chunks_.batch);
    hits_.SetUp();
    for (int64_t job = AscendC::GetBlockIdx(); job < strips * chunks_.per_group;
         job += AscendC::GetBlockNum()) {
      const Strip strip = StripAt<T>(operands_, task_, chunks_.batch, job % strips);
      const auto chunk = static_cast<int32_t>(job / strips);
      writer_.BeginStrip(RowsOf(strip, chunk));
      if constexpr (kRole == Totals::kWritten) {
        WriteTotal(strip, chunk);
      } else {
        WriteRows(strip, chunk);
      }
    }
  }

 private:
  // A list of rows in UB. The rows before it and after it are -1 if there are none.
  struct List {
    Candidates candidates;
    int32_t previous;
    int32_t last;
    int32_t next;
  };

  SCATTER_INLINE GM_ADDR Record(int64_t array, int64_t group, int64_t chunk) const {
    const int64_t words = RoundUpTo(chunks_.groups * chunks_.per_group, kBlockWords);
    return operands_.workspace + (array * words + group * chunks_.per_group + chunk) * kWordBytes;
  }

  SCATTER_INLINE StripRows RowsOf(const Strip& strip, int32_t chunk) const {
    const RowBatchLayout& batch = chunks_.batch;
    const RowArray updates = UpdateRows<T>(task_, batch, strip);
    // One chunk has no totals, and no workspace.
    GM_ADDR first = chunks_.per_group == 1 ? operands_.input : Record(2, 0, 0);
    if constexpr (kRole == Totals::kWritten) {
      RowArray total = TotalRows<T>(task_, batch, strip, first, chunks_.groups, chunk);
      total.step = 0;  // Whatever row the run has, it goes to this chunk's total.
      return {strip, updates, total};
    }
    return {strip, updates, TargetRows<T>(task_, batch, strip, operands_),
            TotalRows<T>(task_, batch, strip, first, chunks_.groups)};
  }

  // Loads up to `most` of the `remaining` rows, and the one after them. If `start` is not 0, it
  // also loads the one before.
  SCATTER_NOINLINE List Fetch(GM_ADDR rows, uint32_t row_bytes, int32_t start, int64_t remaining,
                              uint32_t most) const {
    const uint32_t count = PieceLength(remaining, 0, most);
    const uint32_t loaded = remaining > count ? count + 1 : count;
    const Bytes previous =
        row_bytes == kWordBytes ? previous_row_.ReinterpretCast<uint8_t>() : int64_rows_;
    Order<HardEvent::V_MTE2>();
    Order<HardEvent::S_MTE2>();
    Load(previous[kBlockBytes], rows, loaded * row_bytes);
    if (start != 0) Load(previous, rows - row_bytes, row_bytes);
    Order<HardEvent::MTE2_V>();
    IndicesAsInt32(rows_, previous[kBlockBytes], row_bytes, loaded);
    if (start != 0) IndicesAsInt32(previous_row_, previous, row_bytes, 1);
    Order<HardEvent::V_S>();
    return {{rows_, hits_.ramp(), count, start, nullptr},
            start == 0 ? -1 : previous_row_.GetValue(0),
            rows_.GetValue(count - 1),
            loaded > count ? rows_.GetValue(count) : -1};
  }

  SCATTER_INLINE List FetchChunk(const Strip& strip, int32_t chunk) const {
    const int32_t start = chunk * Signed(chunks_.length);
    List list = Fetch(strip.operands.indices + int64_t{start} * task_.index_bytes,
                      task_.index_bytes, start, task_.update_count - start, chunks_.length);
    if (task_.traps) TrapUnlessAscendingOnAxis(list);
    if (Gathers(task_)) sources_.FetchFor(list.candidates, hits_.ramp());
    return list;
  }

  // Those of the chunks from `first` on. Their values take the place of positions.
  SCATTER_INLINE List FetchTotals(int64_t group, int64_t first) const {
    const int64_t remaining = chunks_.per_group - first;
    Order<HardEvent::V_MTE2>();
    Load(values_.ReinterpretCast<uint8_t>(), Record(1, group, first),
         PieceLength(remaining, 0, kTotalsPerList) * kWordBytes);
    List list = Fetch(Record(0, group, first), kWordBytes, 0, remaining, kTotalsPerList);
    list.candidates.positions = values_;
    list.candidates.weights = hits_.ramp();  // A total is not weighed, but heads load some weights.
    return list;
  }

  // An index is no less than the one before it if it is the maximum of the two.
  SCATTER_INLINE void TrapUnlessAscendingOnAxis(const List& list) const {
    const int32_t first = rows_.GetValue(0);
    if (first < 0 || first < list.previous || list.last >= task_.target_length) AscendC::Trap();
    const uint32_t pairs = list.candidates.count - 1;
    if (pairs == 0) return;
    const Scratch& scratch = hits_.scratch();
    const Words& later = scratch.second;
    Scale(scratch.first, hits_.ramp(), kWordBytes, pairs);
    GatherWords(later, rows_, scratch.first, kWordBytes, pairs);
    AscendC::Max(scratch.first, rows_, later, Signed(pairs));
    VectorBarrier();
    MarkEqual(scratch.mask, scratch.first, later, pairs);
    TrapUnlessAllMarked(scratch.first, scratch.mask, {later, pairs, pairs});
  }

  // Of the rows that are in the window and on the axis.
  SCATTER_INLINE Runs RunsOf(const List& list, int64_t first, int32_t last, bool of_totals) {
    first = first < 0 ? 0 : first;
    last = Smaller(last, task_.target_length - 1);
    if (first > last) return {};
    hits_.Reset({static_cast<int32_t>(first), last});
    hits_.Append(list.candidates);
    Runs runs = hits_.CutIntoRuns(of_totals ? Wanted::kAllAndTotals : Wanted::kAll);
    runs.consecutive = !of_totals && !Gathers(task_);
    return runs;
  }

  SCATTER_INLINE void WriteTotal(const Strip& strip, int32_t chunk) {
    const List list = FetchChunk(strip, chunk);
    const Runs runs = RunsOf(list, list.previous, list.previous, false);
    writer_.Write(runs, false);
    if (strip.column != 0) return;
    Order<HardEvent::MTE3_S>();
    values_.SetValue(0, runs.count == 0 ? -1 : list.previous);
    values_.SetValue(kBlockWords, ValueOfTotal(task_, chunk, Signed(runs.hits)));
    Order<HardEvent::S_MTE3>();
    StoreWords(Record(0, strip.group, chunk), values_, 1);
    StoreWords(Record(1, strip.group, chunk), values_[kBlockWords], 1);
  }

  SCATTER_INLINE void WriteRows(const Strip& strip, int32_t chunk) {
    List list = FetchChunk(strip, chunk);
    const int32_t last = list.last;
    int64_t first = int64_t{list.previous} + 1;
    for (int64_t later = chunk + 1;; later += kTotalsPerList, first = last) {
      const Runs runs = RunsOf(list, first, last, later > chunk + 1);
      const bool goes_on = runs.count != 0 && list.next == last && last < task_.target_length;
      writer_.Write(runs, goes_on);
      if (!goes_on) return;
      list = FetchTotals(strip.group, later);
    }
  }

  const Operands& operands_;
  const ScatterTask& task_;
  const SegmentChunks& chunks_;
  HitList hits_;
  Words previous_row_;
  Words rows_;
  Bytes int64_rows_;
  Words values_;
  SourceChunk sources_;
  RowWriter<T, kRole> writer_;
};

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const SegmentTotalsTiling& tiling) {
  SegmentReducer<T, Totals::kWritten>(operands, tiling.task, tiling.chunks, tiling.buffers).Run();
}

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const SegmentRowsTiling& tiling) {
  SegmentReducer<T, Totals::kRead>(operands, tiling.task, tiling.chunks, tiling.buffers).Run();
}

}  // namespace ascend_scatter
