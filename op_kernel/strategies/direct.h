// The direct strategy, for a few updates to each of many lanes: one small transfer an update, and
// the rest of the target never moves. A unit of work is the elements that one owner has in a group
// of lanes, whose indices all fit one chunk.
#pragma once

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../index_filter.h"
#include "../operands.h"
#include "../rows/hit_list.h"
#include "../rows/row_writer.h"
#include "../slot_table.h"
#include "../sync.h"
#include "../transfer.h"
#include "../word_ops.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T>
class DirectScatter {
 public:
  __aicore__ inline DirectScatter(const Operands& operands, const ScatterTiling& tiling)
      : task_(tiling.task),
        rows_(tiling.rows),
        hits_(rows_),
        indices_(Allocate<uint8_t>(rows_.indices.bytes)),
        targets_(Allocate<int32_t>(rows_.word_bytes)),
        lane_offsets_(Allocate<int32_t>(rows_.word_bytes)),
        update_offsets_(Allocate<int32_t>(rows_.word_bytes)),
        writer_(operands, tiling, true) {}

  __aicore__ inline void Run(const Operands& operands) {
    for (int64_t unit = AscendC::GetBlockIdx(); unit < rows_.unit_count;
         unit += AscendC::GetBlockNum()) {
      const int64_t group = unit / rows_.owners;
      const int64_t inner = group % rows_.strips * rows_.group_lanes;
      const Operands lanes = LaneAt<T>(operands, task_, group / rows_.strips, inner);
      const Box box = {PieceLength(task_.inner.extent, inner, rows_.group_lanes),
                       rows_.chunk_length};
      Order<HardEvent::V_MTE2>();
      const uint32_t slots = LoadIndices(indices_, rows_.indices, task_, box, lanes.indices);
      if (unit == AscendC::GetBlockIdx()) SetUp();
      hits_.Reset({0, kMaxWindowRows - 1});
      Order<HardEvent::MTE2_V>();
      FindTargets(slots);
      hits_.Append(hits_.KeepOwned({targets_, update_offsets_, slots}, unit % rows_.owners), 0);
      writer_.BeginStrip(lanes, 1);
      writer_.PushAll(hits_);
      writer_.Flush();
    }
  }

 private:
  __aicore__ static inline uint32_t Step(int64_t stride) { return static_cast<uint32_t>(stride); }

  __aicore__ inline void SetUp() const {
    const ScatterStrides& lane = task_.inner.strides;
    FillSlotTable(lane_offsets_, hits_.scratch(), rows_.indices, task_.index_bytes,
                  {Step(lane.input), 0});
    FillSlotTable(update_offsets_, hits_.scratch(), rows_.indices, task_.index_bytes,
                  {Step(lane.updates), Step(task_.axis.strides.updates)});
    hits_.SetUp();
  }

  // Each index as an offset into the group of lanes, or -1 if it is bad.
  __aicore__ inline void FindTargets(uint32_t slots) const {
    const Scratch& scratch = hits_.scratch();
    const Words& offsets = scratch.first;
    AscendC::Duplicate(targets_, -1, Signed(slots));
    MarkInRange(scratch.mask, offsets, DecodeIndices(scratch.second, indices_, task_, slots),
                {0, task_.target_length - 1}, slots);
    Scale(offsets, offsets, Step(task_.axis.strides.input), slots);
    AddWords(offsets, offsets, lane_offsets_, slots);
    ReplaceMarked(targets_, scratch.mask, offsets, slots);
  }

  const ScatterTask& task_;
  const ScatterRows& rows_;
  HitList hits_;
  Bytes indices_;
  Words targets_;
  Words lane_offsets_;
  Words update_offsets_;
  RowWriter<T> writer_;
};

template <typename T>
__aicore__ inline void RunDirect(const Operands& operands, const ScatterTiling& tiling) {
  DirectScatter<T>(operands, tiling).Run(operands);
}

}  // namespace ascend_scatter
