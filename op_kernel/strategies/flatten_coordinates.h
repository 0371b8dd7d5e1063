// Turns tuples of coordinates into row-major row numbers. Each coordinate is checked against its
// own axis, and a tuple with a bad one becomes a negative number, which never lands.
#pragma once

#include "../contract/strategies/flatten_coordinates.h"
#include "../primitives/buffers.h"
#include "../primitives/indices.h"
#include "../primitives/operands.h"
#include "../primitives/ramp.h"
#include "../primitives/sync.h"
#include "../primitives/transfer.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"

namespace ascend_scatter {

class CoordinateFlattener {
 public:
  SCATTER_INLINE explicit CoordinateFlattener(const FlattenTiling& tiling)
      : tiling_(tiling),
        tuples_(tiling.buffers.tuples),
        rows_(tiling.buffers.rows),
        int32_tuples_(Allocate<int32_t>(tiling.buffers.int32_tuples)),
        tuple_offsets_(Allocate<int32_t>(tiling.buffers.tuple_offsets)),
        coordinate_(Allocate<int32_t>(tiling.buffers.coordinate)),
        clamped_(Allocate<int32_t>(tiling.buffers.clamped)),
        bad_(Allocate<int32_t>(tiling.buffers.bad)) {}

  SCATTER_INLINE void Run(const Operands& operands) {
    FillRamp(tuple_offsets_, tiling_.tuples_per_chunk, tiling_.depth * kWordBytes);
    const int64_t step = AscendC::GetBlockNum() * tiling_.tuples_per_chunk;
    const int64_t tuple_bytes = int64_t{tiling_.depth} * tiling_.index_bytes;
    for (int64_t first = AscendC::GetBlockIdx() * tiling_.tuples_per_chunk;
         first < tiling_.tuple_count; first += step) {
      const uint32_t count = PieceLength(tiling_.tuple_count, first, tiling_.tuples_per_chunk);
      Load(tuples_.front(), operands.indices + first * tuple_bytes,
           static_cast<uint32_t>(count * tuple_bytes));
      Order<HardEvent::MTE2_V>();
      // V_MTE2 and MTE3_V come before this chunk's vector work and store. So the next chunk waits
      // only for the previous one, whose buffers it takes.
      Order<HardEvent::V_MTE2>();
      Flatten(rows_.front().ReinterpretCast<int32_t>(), count);
      Order<HardEvent::MTE3_V>();
      Order<HardEvent::V_MTE3>();
      Store(operands.input + first * int64_t{sizeof(int32_t)}, rows_.front(), count * kWordBytes);
      tuples_.Swap();
      rows_.Swap();
    }
  }

 private:
  SCATTER_INLINE void Flatten(const Words& rows, uint32_t count) const {
    const Words tuples =
        IndicesAsInt32(int32_tuples_, tuples_.front(), tiling_.index_bytes, count * tiling_.depth);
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
  SCATTER_INLINE void NoteBad(uint32_t count) const {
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
  DoubleBuffer tuples_;
  DoubleBuffer rows_;
  Words int32_tuples_;
  Words tuple_offsets_;
  Words coordinate_;
  Words clamped_;
  Words bad_;
};

// T is the type of the row numbers.
template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const FlattenTiling& tiling) {
  static_assert(sizeof(T) == kWordBytes);
  CoordinateFlattener(tiling).Run(operands);
}

}  // namespace ascend_scatter
