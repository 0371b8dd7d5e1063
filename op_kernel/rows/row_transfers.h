// Moves the rows of a batch between GM and UB. Rows at equal distances in GM share one instruction.
// So do any two whose addresses ascend. A row in pieces takes one instruction, with a burst per
// piece.
#pragma once

#include "../primitives/buffers.h"
#include "../primitives/transfer.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <bool kStores>
class RowTransfers {
 public:
  SCATTER_INLINE RowTransfers(const Bytes& batch, uint32_t pitch_bytes, uint32_t row_bytes,
                              const Bursts& pieces)
      : batch_(batch), rows_({0, row_bytes, 0, pitch_bytes}), pieces_(pieces) {}

  // Rows come in their order in UB.
  SCATTER_INLINE void Add(GM_ADDR address) {
    if (pieces_.count != 0) {
      const Bytes row = batch_[done_++ * rows_.ub_pitch];
      return kStores ? Store(address, row, pieces_) : Load(row, address, pieces_);
    }
    if (rows_.count == 1) rows_.gm_pitch = address - first_;
    if (!Joins(address)) Flush();
    if (rows_.count++ == 0) first_ = address;
  }

  SCATTER_INLINE void Skip() {
    Flush();
    ++done_;
  }

  SCATTER_NOINLINE void Flush() {
    if (rows_.count == 0) return;
    const bool adjoin = rows_.gm_pitch == rows_.bytes && rows_.ub_pitch == rows_.bytes;
    const uint32_t bytes = adjoin ? rows_.count * rows_.bytes : rows_.bytes;
    const BurstSeries series =
        adjoin || rows_.count == 1 ? BurstSeries{1, 0, 0} : NextSeries(rows_, 0);
    if constexpr (kStores) {
      StoreSeries(first_, batch_[done_ * rows_.ub_pitch], bytes, series);
    } else {
      LoadSeries(batch_[done_ * rows_.ub_pitch], first_, bytes, series, kPaddingByte);
    }
    done_ += rows_.count;
    rows_.count = 0;
  }

 private:
  // The gap between two bursts is a uint32.
  SCATTER_INLINE bool Joins(GM_ADDR address) const {
    const int64_t gap = rows_.gm_pitch - rows_.bytes;
    return rows_.count != 0 && gap >= 0 && gap <= int64_t{UINT32_MAX} &&
           address - first_ == rows_.count * rows_.gm_pitch;
  }

  Bytes batch_;
  Bursts rows_;  // Those that wait for Flush.
  Bursts pieces_;
  GM_ADDR first_ = nullptr;
  uint32_t done_ = 0;
};

}  // namespace ascend_scatter
