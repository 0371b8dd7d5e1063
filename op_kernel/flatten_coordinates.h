// Turns tuples of coordinates into row-major row numbers. Each coordinate is checked against its
// own axis, and a tuple with a bad one becomes a negative number, which never lands.
#pragma once

#include "buffers.h"
#include "contract/tiling.h"
#include "index_filter.h"
#include "kernel_operator.h"
#include "sync.h"
#include "transfer.h"
#include "word_ops.h"

namespace ascend_scatter {

class CoordinateFlattener {
 public:
  __aicore__ inline CoordinateFlattener(GM_ADDR coordinates, GM_ADDR rows,
                                        const FlattenTiling& tiling)
      : tiling_(tiling),
        gm_coordinates_(coordinates),
        gm_rows_(rows),
        tuples_(tiling.chunk_bytes),
        results_(tiling.word_bytes),
        narrowed_(Allocate<int32_t>(tiling.narrowed_bytes)),
        tuple_offsets_(Allocate<int32_t>(tiling.word_bytes)),
        coordinate_(Allocate<int32_t>(tiling.word_bytes)),
        clamped_(Allocate<int32_t>(tiling.word_bytes)),
        bad_(Allocate<int32_t>(tiling.word_bytes)) {}

  __aicore__ inline void Run() {
    FillRamp(tuple_offsets_, tiling_.chunk_tuples, tiling_.depth * kWordBytes);
    const int64_t step = AscendC::GetBlockNum() * tiling_.chunk_tuples;
    const int64_t tuple_bytes = int64_t{tiling_.depth} * tiling_.index_bytes;
    for (int64_t first = AscendC::GetBlockIdx() * tiling_.chunk_tuples; first < tiling_.tuple_count;
         first += step) {
      const uint32_t count = PieceLength(tiling_.tuple_count, first, tiling_.chunk_tuples);
      Load(tuples_.front(), gm_coordinates_ + first * tuple_bytes,
           OneBurst(static_cast<uint32_t>(count * tuple_bytes)));
      Order<HardEvent::MTE2_V>();
      // Ahead of this chunk's vector work and store, these free the other pair of buffers.
      Order<HardEvent::V_MTE2>();
      Flatten(results_.front().ReinterpretCast<int32_t>(), count);
      Order<HardEvent::MTE3_V>();
      Order<HardEvent::V_MTE3>();
      Store(gm_rows_ + first * int64_t{sizeof(int32_t)}, results_.front(),
            OneBurst(count * sizeof(int32_t)));
      tuples_.Swap();
      results_.Swap();
    }
  }

 private:
  __aicore__ inline void Flatten(const Words& rows, uint32_t count) const {
    const Words tuples =
        NarrowIndices(narrowed_, tuples_.front(), tiling_.index_bytes, count * tiling_.depth);
    Fill(rows, 0, count);
    Fill(bad_, 0, count);
    for (uint32_t axis = 0; axis < tiling_.depth; ++axis) {
      GatherWords(coordinate_, tuples, tuple_offsets_, axis * kWordBytes, count);
      if (tiling_.wraps) {
        WrapNegative(coordinate_, coordinate_, clamped_, tiling_.extents[axis], count);
      }
      Scale(rows, rows, static_cast<uint32_t>(tiling_.extents[axis]), count);
      Clamp(clamped_, coordinate_, {0, tiling_.extents[axis] - 1}, count);
      AddWords(rows, rows, clamped_, count);
      NoteBad(count);
    }
    Scale(bad_, bad_, 1U << 31U, count);
    AddWords(rows, rows, bad_, count);
  }

  // Sets `bad_` to 1 where clamping changed the coordinate.
  __aicore__ inline void NoteBad(uint32_t count) const {
    const Words& change = coordinate_;
    AscendC::Sub(change, coordinate_, clamped_, Signed(count));
    VectorBarrier();
    Clamp(change, change, {-1, 1}, count);
    AscendC::Mul(change, change, change, Signed(count));
    VectorBarrier();
    AscendC::Max(bad_, bad_, change, Signed(count));
    VectorBarrier();
  }

  const FlattenTiling& tiling_;
  GM_ADDR gm_coordinates_;
  GM_ADDR gm_rows_;
  DoubleBuffer tuples_;
  DoubleBuffer results_;
  Words narrowed_;
  Words tuple_offsets_;
  Words coordinate_;
  Words clamped_;
  Words bad_;
};

}  // namespace ascend_scatter
