// Keeps the indices that a core owns in the workspace. If the core needs one pass per window of
// rows, it then reads only these, and not every other core's indices too.
#pragma once

#include "../primitives/buffers.h"
#include "../primitives/sync.h"
#include "../primitives/transfer.h"
#include "../primitives/word_ops.h"
#include "hit_list.h"
#include "kernel_operator.h"

namespace ascend_scatter {

class Spill {
 public:
  SCATTER_INLINE Spill(GM_ADDR workspace, int64_t capacity, uint32_t chunk_length)
      : capacity_(capacity),
        chunk_length_(chunk_length),
        words_(workspace + AscendC::GetBlockIdx() * 2 * capacity_ * kWordBytes) {}

  SCATTER_INLINE int64_t count() const { return count_; }
  SCATTER_INLINE uint32_t chunk_length() const { return chunk_length_; }
  SCATTER_INLINE void Clear() { count_ = 0; }

  // Returns false if there is no room. Changes the candidates' positions.
  SCATTER_INLINE bool Add(const Candidates& owned, int32_t first_position) {
    if (count_ + owned.count > capacity_) return false;
    if (owned.count == 0) return true;
    Offset(owned.positions, owned.positions, first_position, owned.count);
    Order<HardEvent::V_MTE3>();
    StoreWords(RowAt(count_), owned.rows, owned.count);
    StoreWords(PositionAt(count_), owned.positions, owned.count);
    Order<HardEvent::MTE3_V>();
    count_ += owned.count;
    return true;
  }

  // Starts loading a chunk of rows into `buffer`, with their positions after them.
  SCATTER_INLINE Candidates Fetch(const Bytes& buffer, int64_t start) const {
    const uint32_t count = PieceLength(count_, start, chunk_length_);
    const Bytes positions = buffer[chunk_length_ * kWordBytes];
    Load(buffer, RowAt(start), count * kWordBytes);
    Load(positions, PositionAt(start), count * kWordBytes);
    return {buffer.ReinterpretCast<int32_t>(), positions.ReinterpretCast<int32_t>(), count};
  }

 private:
  SCATTER_INLINE GM_ADDR RowAt(int64_t slot) const { return words_ + slot * kWordBytes; }
  SCATTER_INLINE GM_ADDR PositionAt(int64_t slot) const { return RowAt(capacity_ + slot); }

  int64_t capacity_;
  uint32_t chunk_length_;
  GM_ADDR words_;
  int64_t count_ = 0;
};

}  // namespace ascend_scatter
