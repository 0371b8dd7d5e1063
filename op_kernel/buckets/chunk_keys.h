// Turns a chunk of indices into the input of a sort by bucket and target.
#pragma once

#include "../contract/buckets.h"
#include "../primitives/indices.h"
#include "../primitives/word_ops.h"
#include "../runs/run_reducer.h"
#include "bucket_keys.h"
#include "kernel_operator.h"

namespace ascend_scatter {

struct IndexSlots {
  Bytes indices;
  uint32_t count;
  // One word for each slot. The lanes are needed only if a group has several.
  Words payloads;
  Words lanes;
};

// Leaves out the bad indices, and returns how many remain.
template <typename T>
SCATTER_INLINE uint32_t WriteKeys(const RunReducer<T>& runs, const ScatterTask& task,
                                  const Buckets& buckets, const IndexSlots& slots) {
  const Scratch& scratch = runs.tools().scratch;
  const Words& targets = scratch.first;
  MarkInRange(scratch.mask, targets,
              DecodeIndices(scratch.second, slots.indices, task, slots.count),
              {0, task.target_length - 1}, slots.count);
  if (buckets.axis_pitch > 1) Scale(targets, targets, buckets.axis_pitch, slots.count);
  if (buckets.lanes > 1) AddWords(targets, targets, slots.lanes, slots.count);
  // Compaction would spoil the padding of the input, so it goes through the spare area.
  const SortArea& good = runs.spare();
  const uint32_t count = Compact(good.keys, targets, scratch.mask, slots.count);
  if (count == 0) return 0;
  Compact(good.payloads, slots.payloads, scratch.mask, slots.count);
  const SortArea& input = runs.InputFor(count);
  AscendC::Adds(input.payloads, good.payloads, 0, Signed(count));
  BucketKeys(buckets).FromSlots(input.keys, good.keys, count);
  return count;
}

}  // namespace ascend_scatter
