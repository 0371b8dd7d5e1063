// The launch that sorts each chunk of updates into the workspace.
#pragma once

#include <algorithm>
#include <optional>

#include "op_host/core/buckets/sorted_chunks.h"
#include "op_host/core/tiles/chunk_records.h"

namespace ascend_scatter {

struct ChunkSort {
  BucketSortTiling tiling;
  double records_per_group;
  double estimated_us;
};

inline ChunkSort EstimateChunkSort(const Problem& problem, const BucketSortTiling& tiling,
                                   const RecordSource& source) {
  const Costs& costs = problem.costs();
  const SortedChunks& chunks = tiling.chunks;
  const double lanes = Real(problem.lane_count()) / chunks.groups;
  const double updates = lanes * Real(problem.update_count()) / chunks.per_group;
  // Ascending indices give each chunk its own part of the axis.
  const int64_t reach = CeilDiv(problem.target_length(), problem.ascending ? chunks.per_group : 1);
  const double targets = lanes * Real(reach);
  const double records = DistinctTargets(updates, targets);
  const double slots = Real(source.indices.slots);
  const double joining = ValueWords(problem) == 2 ? costs.Zip(records) : 0;
  const Transfer& indices = source.indices.transfer;
  const double loading =
      indices.LoadCycles(costs) + source.updates.transfer.LoadCycles(costs) + costs.load_latency;
  const bool filters = source.HasMuchPadding(Real(tiling.buckets.lanes * tiling.indices.length));
  const double sorted =
      filters ? updates : slots * updates / Real(tiling.buckets.lanes * tiling.indices.length);
  const double sorting = source.Cycles(slots, sorted, filters) +
                         KeysCycles(costs, tiling.buckets, slots) + costs.Sort(sorted) +
                         ReduceCycles(problem, sorted, updates, targets, true) + joining +
                         WriteChunkCycles(costs, chunks, tiling.buckets.count, records);
  const double set_up = source.SetUpCycles() + costs.Ramp(tiling.buckets.count);
  const int64_t jobs = ChunkCount(chunks);
  const double cycles = costs.Calls(kCallsPerChunk) + std::max(set_up, loading) + sorting +
                        (problem.platform().Rounds(jobs) - 1) * std::max(sorting, loading);
  const double bytes = indices.GmBytes(costs) + source.updates.transfer.GmBytes(costs) +
                       ChunkTransfer(chunks, tiling.buckets.count, records).GmBytes(costs);
  return {tiling, records * chunks.per_group,
          problem.platform().LaunchUs(jobs, cycles, bytes * Real(jobs))};
}

// Takes the longest chunks that fit UB, evened out so that the cores get as many each.
inline std::optional<ChunkSort> PlanChunkSort(const Problem& problem, const Buckets& buckets) {
  const int64_t count = problem.update_count();
  const int64_t groups = problem.group_count(buckets.lanes);
  const ScatterDim inner = problem.inner();
  // A chunk of one lane then starts on a block of GM if the lane does.
  const int64_t multiple = buckets.lanes == 1 ? kBlockBytes : 1;
  std::optional<ChunkSort> sort;
  ShrinkToFit(kMostSortSlots / buckets.lanes, [&](int64_t& most) {
    const int64_t even =
        CeilDiv(count, problem.platform().FillRounds(CeilDiv(count, most), groups));
    const int64_t length = std::min(RoundUp(even, multiple), count);
    most = std::min(most, length);
    const auto indices =
        PlanIndexLayout(problem, {buckets.lanes, inner.extent, inner.strides.indices}, length);
    const auto updates =
        PlanUpdateLayout(problem, {buckets.lanes, inner.extent, inner.strides.updates}, length);
    if (!indices || !updates || indices->slots > kMostSortSlots) return false;
    const RecordSource source = {problem, buckets.lanes, *indices, *updates};
    const ChunkSorterBuffers buffers = {source.Buffers(buckets.count + 1, 0),
                                        {{indices->buffer, {}}, {updates->buffer, {}}},
                                        ChunkWriterBuffersFor(buckets.count)};
    if (TotalBytes(buffers) > problem.platform().ub_bytes) return false;
    const int64_t records = buckets.lanes * std::min(length, problem.target_length());
    if (const auto chunks = SortedChunksOf(buckets.count, groups, CeilDiv(count, length), records,
                                           ValueWords(problem), 1)) {
      sort = EstimateChunkSort(problem,
                               {problem.task, *chunks, buckets, IndexChunkOf(*indices, length),
                                updates->layout, buffers},
                               source);
    }
    return true;
  });
  return sort;
}

}  // namespace ascend_scatter
