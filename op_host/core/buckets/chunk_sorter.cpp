#include "op_host/core/buckets/chunk_sorter.h"

#include <algorithm>

#include "op_host/core/buckets/chunk_keys.h"
#include "op_host/core/buckets/sorted_chunks.h"
#include "op_host/core/numerics/word_codec.h"
#include "op_host/core/primitives/pairs.h"
#include "op_host/core/primitives/slot_table.h"
#include "op_host/core/runs/run_reducer.h"
#include "op_host/core/tiles/tile.h"

namespace ascend_scatter {
namespace {

struct ChunkShape {
  const Problem& problem;
  const Buckets& buckets;
  bool reduces;
  int64_t length;
  LayoutPlan indices;
  LayoutPlan updates;
};

ChunkSorterBuffers BuffersFor(const ChunkShape& shape) {
  const Problem& problem = shape.problem;
  ChunkSorterBuffers buffers{};
  buffers.runs =
      RunReducerBuffersFor(problem, std::max(shape.indices.slots, BoundSlots(shape.buckets)));
  buffers.loader = {Doubled(shape.indices.buffer), Doubled(shape.updates.buffer)};
  buffers.halves = HalvesBufferFor(problem, shape.updates.slots);
  if (problem.element_bytes() < kWordBytes || problem.task.scaled)
    buffers.update_words = BufferOfWords(shape.updates.slots);
  buffers.update_slots = BufferOfWords(shape.indices.slots);
  if (shape.buckets.lanes > 1) buffers.lanes = buffers.update_slots;
  buffers.writer = ChunkWriterBuffersFor(shape.buckets);
  return buffers;
}

ChunkSortPlan Estimate(const ChunkShape& shape, const BucketSortTiling& tiling,
                       const Platform& platform) {
  const Problem& problem = shape.problem;
  const SortedChunks& chunks = tiling.chunks;
  const double lanes = Real(problem.lane_count()) / chunks.groups;
  const double updates = lanes * Real(problem.update_count()) / chunks.per_group;
  const double targets = lanes * Real(problem.target_length());
  const double records = shape.reduces ? DistinctTargets(updates, targets) : updates;
  const double slots = Real(shape.indices.slots);
  const double joining = ValueWords(problem) == 2 ? JoinPairsCycles(records, slots) : 0;
  const Transfer& indices = shape.indices.transfer;
  const double loading =
      indices.LoadCycles() + shape.updates.transfer.LoadCycles() + price::kLoadLatency;
  const double sorting = ToWordsCycles(problem, Real(shape.updates.slots)) +
                         WriteKeysCycles(problem, shape.buckets, slots, updates) +
                         ReduceCycles(problem, updates, targets, shape.reduces) + joining +
                         WriteChunkCycles(chunks, shape.buckets, records);
  const double set_up = RampCycles(slots) + 2 * OneInputCycles(shape.buckets.count) +
                        (shape.buckets.lanes > 1 ? 2 : 1) * SlotTableCycles(shape.indices);
  const int64_t jobs = ChunkCount(chunks);
  const double cycles = std::max(set_up, loading) + sorting +
                        (Rounds(jobs, platform) - 1) * std::max(sorting, loading);
  const double bytes = indices.GmBytes() + shape.updates.transfer.GmBytes() +
                       ChunkTransfer(chunks, shape.buckets, records).GmBytes();
  return {tiling, problem.dtype, records * chunks.per_group,
          LaunchUs(platform, jobs, cycles, bytes * Real(jobs))};
}

std::optional<ChunkShape> ShapeThatFits(const Problem& problem, const Platform& platform,
                                        const Buckets& buckets, bool reduces, int64_t length) {
  const ScatterDim inner = problem.inner();
  const auto indices =
      PlanIndexLayout(problem, {buckets.lanes, inner.extent, inner.strides.indices}, length);
  const auto updates =
      PlanUpdateLayout(problem, {buckets.lanes, inner.extent, inner.strides.updates}, length);
  if (!indices || !updates || indices->slots > kLongChunkSlots) return std::nullopt;
  const ChunkShape shape = {problem, buckets, reduces, length, *indices, *updates};
  if (TotalBytes(BuffersFor(shape)) > platform.ub_bytes) return std::nullopt;
  return shape;
}

}  // namespace

std::optional<ChunkSortPlan> PlanChunkSort(Problem problem, const Platform& platform,
                                           const Buckets& buckets, bool reduces) {
  if (!reduces) {
    problem.dtype = IntegerOfSameWidth(problem.dtype);
    problem.task.scaled = false;
  }
  const int64_t count = problem.update_count();
  const int64_t groups = problem.group_count(buckets.lanes);
  // A chunk of one lane then starts on a block of GM if the lane does.
  const int64_t multiple = buckets.lanes == 1 ? kBlockBytes : 1;
  for (int64_t most = kLongChunkSlots / buckets.lanes; most > 0; most = most * 9 / 10) {
    const int64_t even = CeilDiv(count, FillRounds(CeilDiv(count, most), groups, platform));
    const int64_t length = std::min(RoundUp(even, multiple), count);
    const auto shape = ShapeThatFits(problem, platform, buckets, reduces, length);
    if (!shape) {
      most = std::min(most, length);
      continue;
    }
    const int64_t records =
        buckets.lanes * (reduces ? std::min(length, problem.target_length()) : length);
    const auto chunks = SortedChunksOf(buckets, groups, CeilDiv(count, length), records,
                                       ValueWords(problem), reduces ? 1 : 0);
    if (!chunks) return std::nullopt;
    return Estimate(*shape,
                    {problem.task, *chunks, buckets, IndexChunkOf(shape->indices, length),
                     shape->updates.layout, BuffersFor(*shape)},
                    platform);
  }
  return std::nullopt;
}

}  // namespace ascend_scatter
