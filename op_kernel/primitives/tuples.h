// Turns tuples of coordinates into row-major row numbers. Each coordinate is checked against its
// own axis, and a tuple with a bad one becomes a negative number, which never lands.
#pragma once

#include "indices.h"
#include "kernel_operator.h"
#include "word_ops.h"

namespace ascend_scatter {

struct TupleAxes {
  const ScatterDim* axes;  // Only their extents are read.
  uint32_t depth;
  bool wraps;
};

// A bad coordinate makes the number negative. Later axes keep it so, since all of them together
// have fewer than 2^31 rows. There is no Select, so that `scalar` never depends on that
// instruction.
SCATTER_INLINE void FlattenTuples(const Words& rows, const Words& tuples, const TupleAxes& target,
                                  const Words& ramp, const Scratch& scratch, uint32_t count) {
  const Words& coordinates = scratch.first;
  const Words& clamped = scratch.second;
  Fill(rows, 0, count);
  for (uint32_t axis = 0; axis < target.depth; ++axis) {
    const auto extent = static_cast<int32_t>(target.axes[axis].extent);
    Scale(scratch.second, ramp, target.depth * kWordBytes, count);
    GatherWords(coordinates, tuples, scratch.second, axis * kWordBytes, count);
    if (target.wraps) WrapNegative(coordinates, coordinates, scratch.second, extent, count);
    AscendC::Muls(rows, rows, extent, Signed(count));
    Clamp(clamped, coordinates, {0, extent - 1}, count);
    AscendC::Add(rows, rows, clamped, Signed(count));
    // The limit is INT32_MAX where clamping has changed nothing, and -1 elsewhere.
    const Words& limits = coordinates;
    SubtractWords(limits, coordinates, clamped, count);
    Clamp(limits, limits, {-1, 1}, count);
    ShiftUp(limits, limits, 31, count);
    Offset(limits, limits, INT32_MAX, count);
    AscendC::Min(rows, rows, limits, Signed(count));
    VectorBarrier();
  }
}

}  // namespace ascend_scatter
