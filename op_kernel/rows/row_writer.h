// Applies runs of hits to their rows. The updates pass through UB in batches, and so do the
// results, one row per run. Each of the two has a double buffer, and moves on at its own pace.
//
// This file works on whole batches. The loops over rows are in row_array.h and combine_parts.h.
#pragma once

#include <type_traits>

#include "../contract/rows.h"
#include "../numerics/element.h"
#include "../numerics/reductions.h"
#include "../primitives/operands.h"
#include "../primitives/sync.h"
#include "hit_list.h"
#include "kernel_operator.h"
#include "row_array.h"
#include "row_locator.h"
#include "row_weigher.h"
#include "runs.h"
#include "scalar_rows.h"
#include "totals.h"
#include "update_batches.h"
#include "vector_rows.h"

namespace ascend_scatter {

// Where one strip of every row is in GM.
struct StripRows {
  Strip strip;
  RowArray updates;
  RowArray results;      // The target's rows, or the totals that this launch writes.
  RowArray totals = {};  // Those that it reads.
};

template <typename T, Totals kTotals = Totals::kNone>
class RowWriter {
  static constexpr bool kGivesTotals = kTotals == Totals::kWritten;
  static constexpr uint32_t kResultBytes = kGivesTotals ? kTotalBytes<T> : sizeof(T);
  using VectorRows = std::conditional_t<sizeof(T) == 8, PairRows, WordRows<T, kGivesTotals>>;

 public:
  // Construct this after allocating every other buffer, since it may start a transfer.
  SCATTER_INLINE RowWriter(const Operands& operands, const ScatterTask& task,
                           const RowBatchLayout& layout, const RowWriterBuffers& buffers)
      : task_(task),
        layout_(layout),
        combines_(Combines(task.reduction)),
        counts_(!kGivesTotals && NeedsCount(task.reduction)),
        locates_(sizeof(T) <= kWordBytes && task.finds_positions),
        shape_({layout.pitch, 0}),
        updates_(layout, buffers.updates),
        results_(buffers.results),
        scalar_rows_(task, shape_, layout.on_scalar_unit ? buffers.reducer.totals : UbBuffer{}),
        vector_rows_(task, shape_, layout.on_scalar_unit ? RowReducerBuffers{} : buffers.reducer),
        locator_(task.reduction, shape_, layout.rows, buffers.locator),
        weigher_(operands, task, layout, buffers.weigher),
        counter_(task.include_self) {
    updates_.SetUp(task, operands.updates);
  }

  SCATTER_INLINE Wanted WantedHits() const {
    if (!combines_) return Wanted::kLastOfEachRun;
    return kTotals == Totals::kRead ? Wanted::kAllAndTotals : Wanted::kAll;
  }

  // Whether a row may be stored and loaded again between two of its updates.
  SCATTER_INLINE bool MayStoreEarly() const {
    return !Element<T>::kIsNarrowFloat && !CountsUpdates(task_);
  }

  SCATTER_INLINE void BeginStrip(const StripRows& rows) {
    strip_ = rows;
    shape_.length = rows.strip.length;
  }

  // Its stores are ordered before any later load. With `stays_open` the last run is not stored,
  // because the next call goes on with it.
  SCATTER_INLINE void Write(const Runs& runs, bool stays_open) {
    if (runs.count == 0) return;
    if (!combines_) {
      if constexpr (Element<T>::kIsInteger && !kGivesTotals) Overwrite(runs);
    } else if (!layout_.on_scalar_unit) {
      Reduce(vector_rows_, runs, stays_open);
    } else if constexpr (Element<T>::kIsInteger) {
      Reduce(scalar_rows_, runs, stays_open);
    }
    Order<HardEvent::MTE3_MTE2>();
  }

 private:
  SCATTER_INLINE void Overwrite(const Runs& runs) {
    for (uint32_t first = 0; first < runs.count; first += layout_.rows) {
      const uint32_t count = PieceLength(runs.count, first, layout_.rows);
      const Bytes& batch = updates_.Fetch(strip_.updates, {runs.positions, first, count}, false);
      OrderBothWays<HardEvent::MTE2_MTE3, HardEvent::MTE3_MTE2>();
      StoreRows(strip_.results, batch, {runs.rows, first, count});
    }
  }

  // Each round fills one batch of results.
  template <typename Rows>
  SCATTER_INLINE void Reduce(Rows& reducer, const Runs& runs, bool stays_open) {
    RunParts parts(runs.lasts, has_open_run_);
    if (kTotals == Totals::kRead) totals_.Start(runs.totals);
    if (counts_) counter_.Start(runs);
    // A run that stays open has a batch of its own.
    const uint32_t closed = stays_open ? runs.count - 1 : runs.count;
    for (uint32_t first = 0; first < runs.count; first += parts.runs.count) {
      parts.stays_open = first == closed;
      const RowNumbers rows = {
          runs.rows, first, parts.stays_open ? 1 : PieceLength(closed, first, layout_.result_rows)};
      parts.runs.MoveOn(rows.count);
      Accumulate(reducer, runs, rows, parts);
      if (!parts.stays_open) StoreResults(reducer, rows);
    }
    has_open_run_ = stays_open;
    if (counts_ && stays_open) counter_.Carry();
  }

  // Combines the old rows with all their updates.
  template <typename Rows>
  SCATTER_INLINE void Accumulate(Rows& reducer, const Runs& runs, const RowNumbers& rows,
                                 RunParts& parts) {
    bool starts = !parts.in_run;
    if (starts && task_.include_self) LoadRows(results_.front(), strip_.results, rows);
    for (; parts.runs.done < parts.runs.count; starts = false) {
      if (parts.hits.done == parts.hits.count) {
        TakeUpdates(reducer, runs, parts.hits);
      } else {
        Order<Rows::kLoaded>();
      }
      if (starts) reducer.Start(results_.front(), rows.count);
      if (starts && locates_) locator_.Start(ResultPositions(), rows.count);
      Combine(reducer, parts);
    }
  }

  // Loads the next batch, and waits for all loads so far.
  template <typename Rows>
  SCATTER_INLINE void TakeUpdates(Rows& reducer, const Runs& runs, BatchRange& hits) {
    hits.MoveOn(PieceLength(runs.hits, hits.first + hits.count, layout_.rows));
    const RowNumbers positions = {runs.positions, hits.first, hits.count};
    updates_.Fetch(strip_.updates, positions, runs.consecutive);
    if (locates_) locator_.SetPositions(positions);
    const Bytes& batch = updates_.Writable();
    OrderBothWays<Rows::kLoaded, Rows::kFreed>();
    const Bytes converted = reducer.Take(batch, positions.count);
    if constexpr (!Element<T>::kIsInteger) {
      if (task_.gathering.weights != Weights::kNone)
        weigher_.Weigh(converted.ReinterpretCast<float>(), strip_.strip,
                       {runs.weights, hits.first, hits.count});
    }
    if (kTotals != Totals::kRead || !totals_.IsBefore(hits.first + hits.count)) return;
    Order<Rows::kFreed>();
    LoadTotals(converted, hits);
    Order<Rows::kLoaded>();
  }

  // Each replaces an update of the batch, after that has been converted and weighed.
  SCATTER_INLINE void LoadTotals(const Bytes& batch, const BatchRange& hits) {
    const RowArray& totals = strip_.totals;
    for (; totals_.IsBefore(hits.first + hits.count); totals_.Advance()) {
      const uint32_t place = (totals_.hit() - hits.first) * totals.pitch;
      const int64_t offset = NumberOfTotal(task_, totals_.Value()) * totals.step;
      Load(batch[place], totals.first + offset, totals.row.bytes);
      if (locates_) Load(locator_.positions()[place], totals.positions + offset, totals.row.bytes);
    }
  }

  template <typename Rows>
  SCATTER_INLINE void Combine(const Rows& reducer, RunParts& parts) {
    if constexpr (std::is_same<Rows, WordRows<T, kGivesTotals>>::value) {
      if (locates_) return locator_.CombineAndLocate(parts, reducer.totals(), reducer.updates());
    }
    reducer.Combine(parts, counter_);
  }

  template <typename Rows>
  SCATTER_INLINE void StoreResults(const Rows& reducer, const RowNumbers& rows) {
    reducer.Finish(results_.front(), rows.count, counter_);
    // The stores so far read the other buffer, which is filled next. This batch's overlap that.
    Order<HardEvent::MTE3_MTE2>();
    Order<Rows::kDone>();
    StoreRows(strip_.results, results_.front(), rows);
    if (locates_)
      StoreRows(strip_.results.Positions(kWordBytes / kResultBytes), ResultPositions(), rows);
    results_.Swap();
  }

  SCATTER_INLINE Bytes ResultPositions() const {
    return results_.front()[layout_.result_rows * shape_.pitch * kResultBytes];
  }

  const ScatterTask& task_;
  const RowBatchLayout& layout_;
  const bool combines_;
  const bool counts_;
  const bool locates_;
  BatchShape shape_;
  UpdateBatches<T> updates_;
  DoubleBuffer results_;
  ScalarRows<T> scalar_rows_;
  VectorRows vector_rows_;
  RowLocator<typename WordCodec<T>::Word> locator_;
  RowWeigher weigher_;
  RunCounter counter_;
  TotalReader totals_;
  StripRows strip_ = {};
  bool has_open_run_ = false;
};

}  // namespace ascend_scatter
