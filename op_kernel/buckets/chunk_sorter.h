// Deals chunks of updates to the cores by position. Each chunk is sorted by bucket and target, its
// runs are reduced, and its records go to the workspace.
#pragma once

#include "../contract/strategies/bucketed.h"
#include "../numerics/word_codec.h"
#include "../primitives/buffers.h"
#include "../primitives/indices.h"
#include "../primitives/slot_table.h"
#include "../primitives/sync.h"
#include "../primitives/word_ops.h"
#include "../runs/run_reducer.h"
#include "../tiles/chunk_loader.h"
#include "../tiles/tile.h"
#include "chunk_keys.h"
#include "kernel_operator.h"
#include "sorted_chunks.h"

namespace ascend_scatter {

// If runs are not reduced, updates only move. T is then an integer type of their width, so an
// update's bits end up as the low bits of its word.
template <typename T>
class ChunkSorter {
 public:
  SCATTER_INLINE explicit ChunkSorter(const BucketSortTiling& tiling)
      : tiling_(tiling),
        runs_(tiling.task.reduction, tiling.buffers.runs),
        scratch_(runs_.tools().scratch),
        loader_(tiling.task, tiling.indices, tiling.updates, tiling.buffers.loader),
        codec_(tiling.buffers.halves),
        update_words_(Allocate<int32_t>(tiling.buffers.update_words)),
        update_slots_(Allocate<int32_t>(tiling.buffers.update_slots)),
        lanes_(Allocate<int32_t>(tiling.buffers.lanes)),
        writer_(tiling.chunks, tiling.buckets, tiling.buffers.writer) {}

  SCATTER_INLINE void Run(const Operands& operands) {
    const int64_t chunk_count = int64_t{tiling_.chunks.groups} * tiling_.chunks.per_group;
    Chunk fetched = Fetch(operands, AscendC::GetBlockIdx());
    SetUp();
    for (int64_t number = AscendC::GetBlockIdx(); number < chunk_count;
         number += AscendC::GetBlockNum()) {
      const Chunk chunk = fetched;
      const int64_t next = number + AscendC::GetBlockNum();
      Order<HardEvent::MTE2_V>();
      Order<HardEvent::V_MTE2>();
      if (next < chunk_count) fetched = Fetch(operands, next);
      Order<HardEvent::MTE3_V>();
      Sort(operands.workspace, number, chunk);
    }
  }

 private:
  SCATTER_INLINE Chunk Fetch(const Operands& operands, int64_t number) {
    const uint32_t per_group = tiling_.chunks.per_group;
    loader_.StartAt(GroupAt<T>(operands, tiling_.task, tiling_.buckets.lanes, number / per_group),
                    number % per_group * tiling_.indices.length);
    return loader_.Fetch();
  }

  SCATTER_INLINE void SetUp() const {
    runs_.SetUp();
    writer_.SetUp(runs_.tools().ramp);
    FillSlotTable(update_slots_, scratch_, tiling_.indices,
                  {LanePitch(tiling_.updates), AxisPitch(tiling_.updates)});
    if (tiling_.buckets.lanes > 1) FillSlotTable(lanes_, scratch_, tiling_.indices, {1, 0});
  }

  SCATTER_INLINE void Sort(GM_ADDR workspace, int64_t number, const Chunk& chunk) const {
    const UpdateWords updates = {
        codec_.UpdatesToWords(update_words_, chunk.updates, tiling_.task, chunk.update_slots),
        ValueSteps<T>::kIsInt64};
    Records records = {};
    Words values;
    if (const uint32_t count = WriteKeys(runs_, tiling_.task, tiling_.buckets,
                                         {chunk.indices, chunk.index_slots, update_slots_, lanes_});
        count != 0) {
      records = runs_.Reduce(count, updates, tiling_.chunks.longest_run == 1);
      values = runs_.Join(records);
    }
    writer_.Write(workspace, number, records.sentinels, values, records.count, scratch_);
  }

  const BucketSortTiling& tiling_;
  RunReducer<T> runs_;
  const Scratch& scratch_;
  ChunkLoader<T> loader_;
  WordCodec<T> codec_;
  Words update_words_;
  Words update_slots_;  // For each slot of the indices.
  Words lanes_;         // Likewise.
  ChunkWriter writer_;
};

}  // namespace ascend_scatter
