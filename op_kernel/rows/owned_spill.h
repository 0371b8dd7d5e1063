// A core's own candidates, kept in the workspace, so that a pass for each window of rows need not
// scan every other core's indices again.
#pragma once

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../sync.h"
#include "../transfer.h"
#include "../word_ops.h"
#include "hit_list.h"
#include "kernel_operator.h"

namespace ascend_scatter {

class OwnedSpill {
 public:
  __aicore__ inline OwnedSpill(GM_ADDR workspace, const ScatterRows& rows)
      : capacity_(rows.spill_slots),
        chunk_length_(rows.hit_capacity / 4),
        rows_(workspace + AscendC::GetBlockIdx() * 2 * capacity_ * kWordBytes) {}

  __aicore__ inline int64_t count() const { return count_; }
  __aicore__ inline uint32_t chunk_length() const { return chunk_length_; }
  __aicore__ inline void Clear() { count_ = 0; }

  // Returns false if there is no room. Changes the candidates' positions.
  __aicore__ inline bool Add(const Candidates& owned, int32_t first_position) {
    if (count_ + owned.count > capacity_) return false;
    if (owned.count == 0) return true;
    const Bursts bursts = OneBurst(owned.count * kWordBytes);
    Offset(owned.positions, owned.positions, first_position, owned.count);
    Order<HardEvent::V_MTE3>();
    Store(RowsAt(count_), owned.rows.ReinterpretCast<uint8_t>(), bursts);
    Store(RowsAt(capacity_ + count_), owned.positions.ReinterpretCast<uint8_t>(), bursts);
    Order<HardEvent::MTE3_V>();
    count_ += owned.count;
    return true;
  }

  // Starts loading a chunk of rows into `buffer`, with their positions behind them. The list holds
  // at most two chunks of indices, so both fit the buffer of one.
  __aicore__ inline Candidates Fetch(const Bytes& buffer, int64_t start) const {
    const uint32_t count = PieceLength(count_, start, chunk_length_);
    const Bytes positions = buffer[chunk_length_ * kWordBytes];
    Load(buffer, RowsAt(start), OneBurst(count * kWordBytes));
    Load(positions, RowsAt(capacity_ + start), OneBurst(count * kWordBytes));
    return {buffer.ReinterpretCast<int32_t>(), positions.ReinterpretCast<int32_t>(), count};
  }

 private:
  __aicore__ inline GM_ADDR RowsAt(int64_t slot) const { return rows_ + slot * kWordBytes; }

  int64_t capacity_;
  uint32_t chunk_length_;
  GM_ADDR rows_;
  int64_t count_ = 0;
};

}  // namespace ascend_scatter
