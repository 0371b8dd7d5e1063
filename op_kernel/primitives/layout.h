// Working with a UbLayout: the distances between slots, and the bursts that fill them.
#pragma once

#include "../contract/ub.h"
#include "inlining.h"
#include "kernel_operator.h"
#include "transfer.h"

namespace ascend_scatter {

// The size of a piece of an operand. At the operand's edge it is smaller than its layout allows.
struct Piece {
  uint32_t lanes;
  uint32_t positions;
};

// A single lane, with its elements side by side.
SCATTER_INLINE UbLayout OneLaneLayout() {
  UbLayout layout = {};
  layout.bursts_along_axis = layout.one_burst = layout.same_for_all_lanes = true;
  return layout;
}

// The lanes lie side by side, and each step along the axis is `pitch` slots further.
SCATTER_INLINE UbLayout LanesSideBySide(uint8_t pitch) {
  UbLayout layout = {};
  layout.burst_pitch = pitch;
  return layout;
}

// In slots, from one lane to the next.
SCATTER_INLINE uint32_t LanePitch(const UbLayout& layout) {
  if (layout.same_for_all_lanes) return 0;
  return layout.bursts_along_axis ? layout.burst_pitch : 1;
}

// In slots, from one position to the next.
SCATTER_INLINE uint32_t AxisPitch(const UbLayout& layout) {
  if (layout.same_for_all_positions) return 0;
  return layout.bursts_along_axis ? 1 : layout.burst_pitch;
}

// The strides are the operand's in GM, in elements.
SCATTER_INLINE Bursts BurstsOf(const UbLayout& layout, const Piece& piece, int64_t lane_stride,
                               int64_t axis_stride, uint32_t element_bytes) {
  const uint32_t lanes = layout.same_for_all_lanes ? 1 : piece.lanes;
  const uint32_t positions = layout.same_for_all_positions ? 1 : piece.positions;
  const uint32_t ub_pitch = layout.burst_pitch * element_bytes;
  return Joined(
      layout.bursts_along_axis
          ? Bursts{lanes, positions * element_bytes, lane_stride * element_bytes, ub_pitch}
          : Bursts{positions, lanes * element_bytes, axis_stride * element_bytes, ub_pitch});
}

}  // namespace ascend_scatter
