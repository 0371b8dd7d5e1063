// Turns a chunk of indices into the list of updates that land in a tile.
#pragma once

#include "../../buffers.h"
#include "../../contract/tiling.h"
#include "../../element.h"
#include "../../index_filter.h"
#include "../../transfer.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// In index order within each lane.
struct Hits {
  Words words;
  uint32_t count;
  // If every index of the chunk hit, lane l's position p is hit l * lane_step + p * position_step.
  Box chunk;
  uint32_t lane_step;
  uint32_t position_step;
};

__aicore__ inline uint32_t TargetSlot(int32_t hit) {
  return static_cast<uint32_t>(hit) & (kMaxTileSlots - 1);
}

__aicore__ inline uint32_t UpdateSlot(int32_t hit) {
  return static_cast<uint32_t>(hit) >> kHitOffsetBits;
}

class HitFinder {
 public:
  __aicore__ inline explicit HitFinder(const ScatterTiling& tiling)
      : tiles_(tiling.tiles),
        index_bytes_(tiling.task.index_bytes),
        bases_(Allocate<int32_t>(tiles_.word_bytes)),
        candidates_(Allocate<int32_t>(tiles_.word_bytes)),
        hits_(Allocate<int32_t>(tiles_.word_bytes)),
        mask_(Allocate<uint8_t>(tiles_.mask_bytes)) {
    BuildBases();
  }

  __aicore__ inline Hits Find(const Bytes& raw_indices, const Bursts& bursts, const Box& chunk,
                              const Interval& window) const {
    const uint32_t slots = UbSpanBytes(bursts) / index_bytes_;
    const Words indices = NarrowIndices(hits_, raw_indices, index_bytes_, slots);
    MarkInRange(mask_, candidates_, indices, window, slots);
    if (window.first != 0) {
      AscendC::Adds(candidates_, candidates_, -window.first, Signed(slots));
      VectorBarrier();
    }
    if (tiles_.input.axis_pitch != 1) Scale(candidates_, tiles_.input.axis_pitch, slots);
    AscendC::Add(candidates_, candidates_, bases_, Signed(slots));
    VectorBarrier();
    const uint32_t count = Compact(hits_, candidates_, mask_, slots);
    if (tiles_.indices.along_axis) return {hits_, count, chunk, chunk.positions, 1};
    return {hits_, count, chunk, 1, chunk.lanes};
  }

 private:
  __aicore__ static inline void Scale(const Words& words, uint32_t factor, uint32_t count) {
    AscendC::Muls(words, words, Signed(factor), Signed(count));
    VectorBarrier();
  }

  // For each slot of the index panel, its hit word but for the index itself: where its update is,
  // and where its lane starts in the tile. The same for every chunk.
  __aicore__ inline void BuildBases() const {
    const ScatterPanel& panel = tiles_.indices;
    const uint32_t slots = panel.bytes / index_bytes_;
    const uint32_t pitch = panel.along_axis ? panel.lane_pitch : panel.axis_pitch;
    const Words& burst = candidates_;
    const Words& within_burst = bases_;
    FillRamp(within_burst, slots, 1);
    DivideSlots(burst, within_burst, pitch, slots);
    AscendC::Muls(hits_, burst, Signed(pitch), Signed(slots));
    VectorBarrier();
    AscendC::Sub(within_burst, within_burst, hits_, Signed(slots));
    VectorBarrier();

    const uint32_t per_lane =
        (tiles_.updates.lane_pitch << kHitOffsetBits) + tiles_.input.lane_pitch;
    const uint32_t per_position = tiles_.updates.axis_pitch << kHitOffsetBits;
    Scale(burst, panel.along_axis ? per_lane : per_position, slots);
    Scale(within_burst, panel.along_axis ? per_position : per_lane, slots);
    AscendC::Add(bases_, burst, within_burst, Signed(slots));
    VectorBarrier();
  }

  // There is no integer vector division. Adding a half keeps the float quotient clear of whole
  // numbers by far more than its rounding error, for any slot below kMaxChunkSlots.
  __aicore__ inline void DivideSlots(const Words& quotients, const Words& slots, uint32_t divisor,
                                     uint32_t count) const {
    const LocalTensor<float> reals = hits_.ReinterpretCast<float>();
    ConvertExactly(reals, slots, count);
    AscendC::Adds(reals, reals, 0.5F, Signed(count));
    VectorBarrier();
    AscendC::Muls(reals, reals, 1.0F / static_cast<float>(Signed(divisor)), Signed(count));
    VectorBarrier();
    Convert(quotients, reals, AscendC::RoundMode::CAST_FLOOR, count);
  }

  const ScatterTiles& tiles_;
  uint32_t index_bytes_;
  Words bases_;
  Words candidates_;
  Words hits_;
  Bytes mask_;
};

}  // namespace ascend_scatter
