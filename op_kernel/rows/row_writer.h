// Applies runs of hits to their rows. The updates pass through UB in batches, and so do the
// results, one row per run. Each of the two has a double buffer, and moves on at its own pace.
#pragma once

#include <type_traits>

#include "../contract/rows.h"
#include "../numerics/element.h"
#include "../numerics/reductions.h"
#include "../primitives/operands.h"
#include "../primitives/sync.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"
#include "row_locator.h"
#include "row_transfers.h"
#include "runs.h"
#include "scalar_rows.h"
#include "strips.h"
#include "vector_rows.h"

namespace ascend_scatter {

// A total is some updates of one row, combined by an earlier launch. Each of its elements is at
// least a word, so a 16-bit float still rounds only once.
enum class Totals : uint8_t { kNone, kWritten, kRead };

template <typename T>
constexpr uint32_t kTotalBytes = sizeof(T) < kWordBytes ? kWordBytes : sizeof(T);

// `Places` says where things are in GM: the Target of a row, and the Update at a position. If it
// reads totals, a negative position names one. With kInOrder, the positions of one list are
// consecutive, or are all totals.
template <typename T, typename Places>
class RowWriter {
  static constexpr bool kGivesTotals = Places::kTotals == Totals::kWritten;
  static constexpr uint32_t kResultBytes = kGivesTotals ? kTotalBytes<T> : sizeof(T);
  using VectorRows = std::conditional_t<sizeof(T) == 8, PairRows, WordRows<T, kGivesTotals>>;

 public:
  // Construct this after allocating every other buffer, since it may start a transfer.
  SCATTER_INLINE RowWriter(const Operands& operands, const ScatterTask& task,
                           const RowBatchLayout& layout, const RowWriterBuffers& buffers)
      : task_(task),
        layout_(layout),
        shape_({layout.pitch, 0}),
        updates_(buffers.updates),
        results_(buffers.results),
        scalar_rows_(task, shape_, layout.on_scalar_unit ? buffers.reducer.totals : UbBuffer{}),
        vector_rows_(task, shape_, layout.on_scalar_unit ? RowReducerBuffers{} : buffers.reducer),
        locator_(task.reduction, shape_, layout.rows, buffers.locator),
        target_map_(PositionMap::Of<T>(operands)) {
    if (Locates() || (sizeof(T) == 8 && Picks(task.reduction) && !layout.on_scalar_unit))
      DefinePadding();
    if (layout.uniform_updates) FillWithUpdate(operands.updates);
  }

  SCATTER_INLINE bool NeedsAllHits() const { return Combines(task_.reduction); }
  // Whether a row may be stored and loaded again between two of its updates.
  SCATTER_INLINE bool MayStoreEarly() const {
    return !Element<T>::kIsNarrowFloat && !CountsUpdates(task_);
  }

  SCATTER_INLINE void BeginStrip(const Places& places, uint32_t length) {
    places_ = places;
    shape_.length = length;
  }

  // Its stores are ordered before any later load. With `stays_open` the last run is
  // not stored, because the next call goes on with it.
  SCATTER_INLINE void Write(const Runs& runs, bool stays_open) {
    if (runs.count == 0) return;
    positions_ = {runs.positions, runs.hits, 0, 0};
    if constexpr (Places::kInOrder) first_position_ = runs.positions.GetValue(0);
    keys_ = {runs.keys, runs.count, 0, 0};
    row_of_key_zero_ = runs.row_of_key_zero;
    if (!Combines(task_.reduction)) {
      if constexpr (Element<T>::kIsInteger && !kGivesTotals) Overwrite();
    } else if (!layout_.on_scalar_unit) {
      Reduce(vector_rows_, runs, stays_open);
    } else if constexpr (Element<T>::kIsInteger) {
      Reduce(scalar_rows_, runs, stays_open);
    }
    Order<HardEvent::MTE3_MTE2>();
  }

 private:
  SCATTER_INLINE bool Locates() const { return sizeof(T) <= kWordBytes && task_.finds_positions; }

  SCATTER_INLINE uint32_t ResultRows() const {
    return layout_.few_results ? (layout_.rows + kFewResults - 1) / kFewResults : layout_.rows;
  }

  SCATTER_INLINE Bytes PositionsAfter(const Bytes& results) const {
    return results[ResultRows() * shape_.pitch * kResultBytes];
  }

  SCATTER_INLINE int32_t NextPosition() {
    if (Places::kInOrder && first_position_ >= 0)
      return first_position_ + Signed(positions_.done++);
    return positions_.Next();
  }

  SCATTER_INLINE uint32_t BatchWords() const {
    return layout_.rows * shape_.pitch * uint32_t{sizeof(T)} / kWordBytes;
  }

  // A Select's mask must be defined, even for the columns that pad a row.
  SCATTER_INLINE void DefinePadding() {
    for (uint32_t half = 0; half < 2; ++half, updates_.Swap(), results_.Swap()) {
      AscendC::Duplicate(updates_.front().ReinterpretCast<int32_t>(), 0, Signed(BatchWords()));
      if (!Locates())
        AscendC::Duplicate(results_.front().ReinterpretCast<int32_t>(), 0, Signed(BatchWords()));
      VectorBarrier();
    }
    Order<HardEvent::V_MTE2>();
    Order<HardEvent::V_S>();
  }

  // The one value of all updates is a scalar, or the only element of a tensor with zero strides. It
  // stays in the back buffer.
  SCATTER_INLINE void FillWithUpdate(GM_ADDR updates) const {
    using Bits = typename Element<T>::Bits;
    const LocalTensor<Bits> elements = updates_.back().ReinterpretCast<Bits>();
    auto bits = static_cast<Bits>(ScalarBits<T>(task_));
    if (!task_.scalar_updates) {
      Load(updates_.back(), updates, sizeof(T));
      Order<HardEvent::MTE2_S>();
      bits = elements.GetValue(0);
    }
    for (uint32_t i = 0; i < kBlockBytes / sizeof(T); ++i) elements.SetValue(i, bits);
    ExtendFirstBlock(updates_.back().ReinterpretCast<int32_t>(), BatchWords(), 0);
    Order<HardEvent::V_MTE3>();
  }

  SCATTER_INLINE void Overwrite() {
    while (keys_.done < keys_.count) {
      const uint32_t rows = PieceLength(keys_.count, keys_.done, layout_.rows);
      if (!layout_.uniform_updates) LoadUpdates(rows);
      OrderBothWays<HardEvent::MTE2_MTE3, HardEvent::MTE3_MTE2>();
      MoveTargets<true>(keys_, layout_.uniform_updates ? updates_.back() : updates_.front(), rows);
    }
  }

  template <typename Rows>
  SCATTER_INLINE void Reduce(Rows& reducer, const Runs& runs, bool stays_open) {
    RunParts parts = {runs.positions, {runs.lasts, runs.count, 0, 0}, stays_open, open_count_};
    while (parts.run < runs.count) {
      // A run that stays open has a batch of its own.
      const bool leaves_last = stays_open && parts.run + 1 < runs.count;
      const uint32_t rows =
          PieceLength(runs.count - (leaves_last ? 1 : 0), parts.run, ResultRows());
      parts.first_run = parts.run;
      parts.end_run += rows;
      bool starts = parts.count == 0;
      if (WordReader keys = keys_; starts && task_.include_self)
        MoveTargets<false>(keys, results_.front(), rows);
      for (; parts.run < parts.end_run; starts = false) {
        AwaitUpdates(reducer, parts);
        if (starts) reducer.Start(results_.front(), rows);
        if (starts && Locates()) locator_.Start(PositionsAfter(results_.front()), rows);
        Combine(reducer, parts);
      }
      open_count_ = parts.count;
      if (stays_open && !leaves_last) return;
      reducer.Finish(results_.front(), rows);
      // The stores so far read the other buffer, which is filled next. This batch's overlap that.
      Order<HardEvent::MTE3_MTE2>();
      Order<Rows::kDone>();
      MoveTargets<true>(keys_, results_.front(), rows);
      results_.Swap();
    }
  }

  template <typename Rows>
  SCATTER_INLINE void Combine(const Rows& reducer, RunParts& parts) const {
    if constexpr (std::is_same<Rows, WordRows<T, kGivesTotals>>::value) {
      const RunParts before = parts;
      if (Locates()) locator_.KeepOldTotal(parts, reducer.totals(), reducer.updates());
      reducer.Combine(parts);
      if (Locates()) locator_.Locate(before, reducer.totals(), reducer.updates());
    } else {
      reducer.Combine(parts);
    }
  }

  // Waits for all loads so far. If the batch of updates is used up, it loads the next one first.
  template <typename Rows>
  SCATTER_INLINE void AwaitUpdates(Rows& reducer, RunParts& parts) {
    if (parts.hit != parts.end_hit) return Order<Rows::kLoaded>();
    const uint32_t rows = PieceLength(positions_.count, parts.hit, layout_.rows);
    parts.first_hit = parts.hit;
    parts.end_hit += rows;
    const uint64_t totals = layout_.uniform_updates ? CopyUpdates(rows) : LoadUpdates(rows);
    OrderBothWays<Rows::kLoaded, Rows::kFreed>();
    const Bytes converted = reducer.Take(updates_.front(), rows);
    if constexpr (Places::kTotals == Totals::kRead) {
      parts.counted_totals = NeedsCount(task_.reduction) ? totals : 0;
      if (totals == 0) return;
      Order<Rows::kFreed>();
      LoadTotals(converted, parts.first_hit, totals);
      Order<Rows::kLoaded>();
    }
  }

  template <bool kStores>
  SCATTER_INLINE RowTransfers<kStores> Transfers(const Bytes& batch, uint32_t element_bytes,
                                                 const Bursts& pieces) const {
    return {batch, shape_.pitch * element_bytes, shape_.length * element_bytes, pieces};
  }

  // None, if the operand's rows lie in GM as they do in UB.
  SCATTER_INLINE Bursts Pieces(bool of_updates) const {
    constexpr uint32_t kBytes = sizeof(T);
    const RowPieces& pieces = layout_.pieces;
    const ScatterStrides& strides = AxisOfPieces(task_, pieces).strides;
    const int64_t stride = of_updates ? strides.updates : strides.input;
    const bool has_gaps = stride != pieces.length;
    if (pieces.length == 0 || (!has_gaps && stride == pieces.pitch)) return {};
    const uint32_t count = shape_.length / pieces.pitch;
    return {count, pieces.length * kBytes, stride * kBytes, pieces.pitch * kBytes};
  }

  // Returns a bit for each row that is a total, and so is not loaded yet.
  SCATTER_NOINLINE uint64_t LoadUpdates(uint32_t rows) {
    updates_.Swap();
    RowTransfers<false> loads = Transfers<false>(updates_.front(), sizeof(T), Pieces(true));
    uint64_t totals = 0;
    for (uint32_t row = 0; row < rows; ++row) {
      if (const int32_t position = NextPosition(); position >= 0) {
        loads.Add(places_.Update(position));
        if (Locates()) locator_.SetPosition(row, position);
      } else {
        loads.Skip();
        totals |= uint64_t{1} << row;
      }
    }
    loads.Flush();
    return totals;
  }

  // The same for uniform updates.
  SCATTER_NOINLINE uint64_t CopyUpdates(uint32_t rows) {
    Order<HardEvent::S_V>();
    Offset(updates_.front().ReinterpretCast<int32_t>(), updates_.back().ReinterpretCast<int32_t>(),
           0, BatchWords());
    if (layout_.on_scalar_unit) Order<HardEvent::V_S>();
    uint64_t totals = 0;
    for (uint32_t row = 0; Places::kTotals == Totals::kRead && row < rows; ++row)
      totals |= uint64_t{NextPosition() < 0} << row;
    return totals;
  }

  SCATTER_NOINLINE void LoadTotals(const Bytes& batch, uint32_t first_hit, uint64_t totals) const {
    RowTransfers<false> loads = Transfers<false>(batch, kTotalBytes<T>, {});
    RowTransfers<false> positions = Transfers<false>(locator_.positions(), kWordBytes, {});
    for (uint32_t hit = first_hit; totals != 0; ++hit, totals >>= 1U) {
      if ((totals & 1U) != 0) {
        GM_ADDR total = places_.TotalOfValue(positions_.words.GetValue(hit));
        loads.Add(total);
        if (Locates()) positions.Add(places_.TotalMap().At(total));
      } else {
        loads.Skip();
        positions.Skip();
      }
    }
    loads.Flush();
    positions.Flush();
  }

  SCATTER_INLINE PositionMap ResultMap() const {
    if constexpr (kGivesTotals) return places_.TotalMap();
    return target_map_;
  }

  template <bool kStores>
  SCATTER_NOINLINE void MoveTargets(WordReader& keys, const Bytes& batch, uint32_t rows) const {
    const bool locates = kStores && Locates();
    const Bursts pieces = kGivesTotals ? Bursts{} : Pieces(false);
    const PositionMap map = ResultMap();
    RowTransfers<kStores> values = Transfers<kStores>(batch, kResultBytes, pieces);
    RowTransfers<kStores> positions =
        Transfers<kStores>(locates ? PositionsAfter(batch) : batch, kWordBytes, map.Scaled(pieces));
    for (uint32_t row = 0; row < rows; ++row) {
      GM_ADDR target =
          places_.Target(Signed(row_of_key_zero_ - static_cast<uint32_t>(keys.Next())));
      values.Add(target);
      if (locates) positions.Add(map.At(target));
    }
    values.Flush();
    positions.Flush();
  }

  const ScatterTask& task_;
  const RowBatchLayout& layout_;
  BatchShape shape_;
  DoubleBuffer updates_;
  DoubleBuffer results_;
  ScalarRows<T> scalar_rows_;
  VectorRows vector_rows_;
  RowLocator<typename WordCodec<T>::Word> locator_;
  PositionMap target_map_;
  Places places_ = {};
  int32_t first_position_ = 0;
  WordReader positions_ = {};
  WordReader keys_ = {};
  uint32_t row_of_key_zero_ = 0;
  int64_t open_count_ = 0;  // Of the updates in a run that stays open.
};

}  // namespace ascend_scatter
