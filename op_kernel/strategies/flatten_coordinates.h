// Writes the row number of each tuple of coordinates.
#pragma once

#include "../contract/strategies/flatten_coordinates.h"
#include "../primitives/operands.h"
#include "../primitives/transfer.h"
#include "../primitives/tuples.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// T is the type of the row numbers.
template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const FlattenTiling& tiling) {
  DoubleBuffer raw(tiling.buffers.tuples);
  DoubleBuffer rows(tiling.buffers.rows);
  const Words int32_tuples = Allocate<int32_t>(tiling.buffers.int32_tuples);
  const Words ramp = Allocate<int32_t>(tiling.buffers.ramp);
  const Scratch scratch = AllocateScratch(tiling.buffers.scratch);
  const uint32_t chunk = WordsIn(tiling.buffers.ramp);
  const uint32_t tuple_bytes = tiling.depth * tiling.index_bytes;
  FillRamp(ramp, chunk, 1);
  for (int64_t first = AscendC::GetBlockIdx() * chunk; first < tiling.tuple_count;
       first += AscendC::GetBlockNum() * chunk, raw.Swap(), rows.Swap()) {
    const uint32_t count = PieceLength(tiling.tuple_count, first, chunk);
    Load(raw.front(), operands.indices + first * tuple_bytes, count * tuple_bytes);
    Order<HardEvent::MTE2_V>();
    // V_MTE2 and MTE3_V come before this chunk's vector work and store. So the next chunk waits
    // only for the previous one, whose buffers it takes.
    Order<HardEvent::V_MTE2>();
    FlattenTuples(
        rows.front().ReinterpretCast<T>(),
        IndicesAsInt32(int32_tuples, raw.front(), tiling.index_bytes, count * tiling.depth),
        {tiling.axes, tiling.depth, tiling.wraps}, ramp, scratch, count);
    if (tiling.traps) {
      TrapIfOffAxis(scratch.mask, scratch.first, {rows.front().ReinterpretCast<T>(), count, count},
                    INT32_MAX);
    }
    Order<HardEvent::MTE3_V>();
    Order<HardEvent::V_MTE3>();
    Store(operands.input + first * kWordBytes, rows.front(), count * kWordBytes);
  }
}

}  // namespace ascend_scatter
