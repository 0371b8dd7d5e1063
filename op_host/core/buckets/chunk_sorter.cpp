#include "op_host/core/buckets/chunk_sorter.h"

#include <algorithm>

#include "op_host/core/buckets/bucket_keys.h"
#include "op_host/core/buckets/sorted_chunks.h"
#include "op_host/core/tiles/chunk_records.h"

namespace ascend_scatter {
namespace {

struct ChunkShape {
  const Problem& problem;
  const Buckets& buckets;
  bool reduces;
  int64_t length;
  LayoutPlan indices;
  LayoutPlan updates;

  RecordSource Source() const { return {problem, buckets.lanes, indices, updates}; }
};

ChunkSorterBuffers BuffersFor(const ChunkShape& shape) {
  return {shape.Source().Buffers(shape.buckets.count + 1, 0),
          {{shape.indices.buffer, {}}, {shape.updates.buffer, {}}},
          ChunkWriterBuffersFor(shape.buckets.count)};
}

ChunkSortPlan Estimate(const ChunkShape& shape, const BucketSortTiling& tiling,
                       const Platform& platform) {
  const Problem& problem = shape.problem;
  const SortedChunks& chunks = tiling.chunks;
  const double lanes = Real(problem.lane_count()) / chunks.groups;
  const double updates = lanes * Real(problem.update_count()) / chunks.per_group;
  // Ascending indices give each chunk its own part of the axis.
  const int64_t reach = CeilDiv(problem.target_length(), problem.ascending ? chunks.per_group : 1);
  const double targets = lanes * Real(reach);
  const double records = shape.reduces ? DistinctTargets(updates, targets) : updates;
  const double slots = Real(shape.indices.slots);
  const double joining = ValueWords(problem) == 2 ? ZipCycles(records) : 0;
  const Transfer& indices = shape.indices.transfer;
  const double loading =
      indices.LoadCycles() + shape.updates.transfer.LoadCycles() + price::kLoadLatency;
  const bool filters = shape.Source().HasMuchPadding(Real(shape.buckets.lanes * shape.length));
  const double sorted =
      filters ? updates : slots * updates / Real(shape.buckets.lanes * shape.length);
  const double sorting = shape.Source().Cycles(slots, sorted, filters) +
                         KeysCycles(shape.buckets, slots) + SortCycles(sorted) +
                         ReduceCycles(problem, sorted, updates, targets, shape.reduces) + joining +
                         WriteChunkCycles(chunks, shape.buckets.count, records);
  const double set_up = shape.Source().SetUpCycles() + RampCycles(shape.buckets.count);
  const int64_t jobs = ChunkCount(chunks);
  const double cycles = std::max(set_up, loading) + sorting +
                        (Rounds(jobs, platform) - 1) * std::max(sorting, loading);
  const double bytes = indices.GmBytes() + shape.updates.transfer.GmBytes() +
                       ChunkTransfer(chunks, shape.buckets.count, records).GmBytes();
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
  if (!indices || !updates || indices->slots > kMostSortSlots) return std::nullopt;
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
  for (int64_t most = kMostSortSlots / buckets.lanes; most > 0; most = most * 19 / 20) {
    const int64_t even = CeilDiv(count, FillRounds(CeilDiv(count, most), groups, platform));
    const int64_t length = std::min(RoundUp(even, multiple), count);
    const auto shape = ShapeThatFits(problem, platform, buckets, reduces, length);
    if (!shape) {
      most = std::min(most, length);
      continue;
    }
    const int64_t records =
        buckets.lanes * (reduces ? std::min(length, problem.target_length()) : length);
    const auto chunks = SortedChunksOf(buckets.count, groups, CeilDiv(count, length), records,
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
