// The direct strategy, for a few updates to each of many lanes. Only the elements that an index
// names are moved, as rows of length 1. A job is a group of lanes, whose indices all fit one chunk.
#pragma once

#include "../contract/strategies/direct.h"
#include "../primitives/buffers.h"
#include "../primitives/indices.h"
#include "../primitives/operands.h"
#include "../primitives/slot_table.h"
#include "../primitives/sync.h"
#include "../primitives/word_ops.h"
#include "../rows/hit_list.h"
#include "../rows/row_writer.h"
#include "../rows/strips.h"
#include "../tiles/tile.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T>
class DirectScatter {
 public:
  SCATTER_INLINE DirectScatter(const Operands& operands, const DirectTiling& tiling)
      : tiling_(tiling),
        task_(tiling.task),
        hits_(tiling.buffers.hits),
        indices_(Allocate<uint8_t>(tiling.buffers.indices)),
        target_offsets_(Allocate<int32_t>(tiling.buffers.target_offsets)),
        lane_offsets_(Allocate<int32_t>(tiling.buffers.lane_offsets)),
        update_offsets_(Allocate<int32_t>(tiling.buffers.update_offsets)),
        writer_(operands, task_, tiling.batch, tiling.buffers.writer) {}

  SCATTER_INLINE void Run(const Operands& operands) {
    for (int64_t job = AscendC::GetBlockIdx(); job < tiling_.job_count;
         job += AscendC::GetBlockNum()) {
      const LaneGroup group = GroupAt<T>(operands, task_, tiling_.lanes_per_job, job);
      const Piece size = {group.lanes, tiling_.indices.length};
      Order<HardEvent::V_MTE2>();
      const uint32_t slots =
          LoadIndices(indices_, group.operands.indices, tiling_.indices, task_, size);
      if (job == AscendC::GetBlockIdx()) SetUp();
      hits_.Reset({0, kMaxWindowRows - 1});
      Order<HardEvent::MTE2_V>();
      FindTargets(slots, size.lanes * size.positions);
      hits_.Append({target_offsets_, update_offsets_, slots, 0, nullptr});
      writer_.BeginStrip({{group.operands, 0, 0, 0, 1},
                          Elements(group.operands.updates),
                          Elements(group.operands.input)});
      writer_.Write(hits_.SortIntoRuns(writer_.WantedHits()), false);
    }
  }

 private:
  // The host has checked that offsets within a group of lanes fit 32 bits.
  static SCATTER_INLINE uint32_t Step(int64_t stride) { return static_cast<uint32_t>(stride); }

  // A hit names its target and its update by their offsets from the group's first lane.
  SCATTER_INLINE RowArray Elements(GM_ADDR first_lane) const {
    return PlainRows(first_lane, sizeof(T), 1, tiling_.batch.pitch, sizeof(T));
  }

  SCATTER_INLINE void SetUp() const {
    const ScatterStrides& lane = InnerAxis(task_).strides;
    FillSlotTable(lane_offsets_, hits_.scratch(), tiling_.indices, {Step(lane.input), 0});
    FillSlotTable(update_offsets_, hits_.scratch(), tiling_.indices,
                  {Step(lane.updates), Step(task_.axis.updates)});
    hits_.SetUp();
  }

  // Each index becomes an offset from the start of the group's first lane, or -1 if it is bad.
  SCATTER_INLINE void FindTargets(uint32_t slots, uint32_t count) const {
    const Scratch& scratch = hits_.scratch();
    const Words& offsets = scratch.first;
    AscendC::Duplicate(target_offsets_, -1, Signed(slots));
    MarkInWindow(scratch, {DecodeIndices(scratch.second, indices_, task_, slots), slots, count},
                 {0, task_.target_length - 1}, task_);
    Scale(offsets, offsets, Step(task_.axis.input), slots);
    AddWords(offsets, offsets, lane_offsets_, slots);
    ReplaceMarked(target_offsets_, scratch.mask, offsets, slots);
  }

  const DirectTiling& tiling_;
  const ScatterTask& task_;
  HitList hits_;
  Bytes indices_;
  Words target_offsets_;
  Words lane_offsets_;
  Words update_offsets_;
  RowWriter<T> writer_;
};

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const DirectTiling& tiling) {
  DirectScatter<T>(operands, tiling).Run(operands);
}

}  // namespace ascend_scatter
