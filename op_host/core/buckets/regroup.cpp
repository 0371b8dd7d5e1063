#include "op_host/core/buckets/regroup.h"

#include <algorithm>
#include <cmath>

#include "op_host/core/buckets/bucket_tiles.h"

namespace ascend_scatter {
namespace {

double EstimateUs(const TileShape& shape, const BucketRegroupTiling& tiling, const BucketLoad& load,
                  int64_t tiles) {
  const Costs& costs = shape.problem.costs();
  const SortedChunks& first = tiling.first_chunks;
  const SortedChunks& chunks = tiling.tiles.chunks;
  const double count = std::ceil(load.slots() / chunks.slots);
  const double slots = load.slots() / count;
  const double records = load.records / count;
  const MergeTime merging = MergeParcelsTime(shape, first, load, first.per_group, count);
  const double writing = ReduceCycles(shape.problem, slots, records, records, false) +
                         (chunks.value_bytes > kWordBytes ? costs.Zip(records) : 0) +
                         WriteChunkCycles(costs, chunks, tiles, records);
  const double job = ReadBoundsCycles(costs, first.per_group) + merging.fetching +
                     count * std::max(merging.overlapped() + writing, merging.loading);
  const int64_t jobs = int64_t{chunks.groups} * tiling.tiles.buckets.count;
  const double bytes = ParcelsTransfer(first, load).GmBytes(costs) +
                       2 * BoundsTransfer(first.per_group).GmBytes(costs) +
                       count * ChunkTransfer(chunks, tiles, records).GmBytes(costs);
  return shape.problem.platform().LaunchUs(jobs, shape.problem.platform().Rounds(jobs) * job,
                                           bytes * Real(jobs));
}

}  // namespace

std::optional<TileRecords> AddRegrouping(Plan& plan, Problem problem,
                                         const TileRecords& whole_buckets) {
  const SortedChunks& first = whole_buckets.tiles.chunks;
  const Buckets& buckets = whole_buckets.tiles.buckets;
  const BucketLoad& load = whole_buckets.load;
  const int64_t tiles = TilesPerBucket(whole_buckets.tiles, problem.target_length());
  if (tiles > kMostMergeSlots) return std::nullopt;
  problem.dtype = first.value_bytes > kWordBytes ? DType::kInt64 : DType::kInt32;
  problem.task.finds_positions = false;  // They only move, as the high words of pairs.
  TileShape shape = {};
  BucketRegroupBuffers buffers = {};
  const bool fits = ShrinkToFit(kMostMergeSlots / kRepeatWords, [&](int64_t repeats) {
    shape = BucketTileShape(problem, buckets, 1, repeats * kRepeatWords, first.value_bytes);
    buffers = {shape.Source().Buffers(tiles + 1, 0),
               BucketLoaderBuffersFor(shape.chunk_length, shape.updates.buffer, 1),
               ChunkWriterBuffersFor(tiles), BufferOfWords(2)};
    return TotalBytes(buffers) <= problem.platform().ub_bytes;
  });
  if (!fits) return std::nullopt;
  const int64_t slots = shape.chunk_length;
  const int64_t padded = first.per_group * (first.slots + int64_t{kBlockWords - 1} * buckets.count);
  const auto chunks = SortedChunksOf(tiles, first.groups, padded / slots + buckets.count, slots,
                                     first.value_bytes / kWordBytes, 0);
  if (!chunks) return std::nullopt;
  const int64_t offset = RoundUp(plan.workspace_bytes, kBlockBytes);
  const int64_t bytes = offset + ChunkCount(*chunks) * chunks->bytes +
                        int64_t{first.groups} * buckets.count * 2 * kWordBytes;
  if (bytes > kMostWorkspaceBytes) return std::nullopt;
  const BucketRegroupTiling tiling = {
      shape.problem.task,
      first,
      {*chunks, ToUint32(offset), buckets, whole_buckets.tiles.stripes_per_tile},
      buffers};
  plan.launches.push_back(LaunchOf(tiling, problem, int64_t{first.groups} * buckets.count));
  plan.workspace_bytes = bytes;
  plan.estimate.even_us += EstimateUs(shape, tiling, load, tiles);
  const double per_bucket = std::ceil(load.slots() / Real(slots));
  const double records = BusiestShare(load.records / Real(tiles), problem.platform().vector_cores);
  return TileRecords{tiling.tiles, {records, DistinctTargets(records, per_bucket)}, per_bucket};
}

std::string DescribeWork(const BucketRegroupTiling& tiling) {
  return Concat("regroups ", int64_t{tiling.first_chunks.groups} * tiling.tiles.buckets.count,
                " buckets");
}

}  // namespace ascend_scatter
