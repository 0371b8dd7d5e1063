#include "op_host/core/buckets/regroup.h"

#include <algorithm>
#include <cmath>

#include "op_host/core/buckets/bucket_loader.h"
#include "op_host/core/buckets/bucket_tiles.h"

namespace ascend_scatter {
namespace {

double EstimateUs(const TileShape& shape, const Platform& platform,
                  const BucketRegroupTiling& tiling, const BucketLoad& load, int64_t tiles) {
  const SortedChunks& first = tiling.first_chunks;
  const SortedChunks& chunks = tiling.tiles.chunks;
  const double count = std::ceil(load.slots() / chunks.slots);
  const double slots = load.slots() / count;
  const double records = load.records / count;
  const MergeTime merging = MergeSegmentsTime(shape, first, load, first.per_group, count);
  const double writing = ReduceCycles(shape.problem, slots, records, records, false) +
                         (chunks.value_bytes > kWordBytes ? ZipCycles(records) : 0) +
                         WriteChunkCycles(chunks, tiles, records);
  const double job = ReadBoundsCycles(first.per_group) + merging.fetching +
                     count * std::max(merging.overlapped() + writing, merging.loading);
  const int64_t jobs = int64_t{chunks.groups} * tiling.tiles.buckets.count;
  const double bytes = SegmentsTransfer(first, load).GmBytes() +
                       2 * BoundsTransfer(first.per_group).GmBytes() +
                       count * ChunkTransfer(chunks, tiles, records).GmBytes();
  return LaunchUs(platform, jobs, Rounds(jobs, platform) * job, bytes * Real(jobs));
}

}  // namespace

std::optional<RegroupPlan> PlanRegroup(Problem problem, const Platform& platform,
                                       const ChunkSortPlan& sort, int64_t stripes_per_tile) {
  const SortedChunks& first = sort.tiling.chunks;
  const Buckets& buckets = sort.tiling.buckets;
  const int64_t stripes = StripeCount(buckets, problem.target_length());
  const int64_t tiles = CeilDiv(CeilDiv(stripes, buckets.count), stripes_per_tile);
  // The smallest bucket must reach its last tile.
  if ((tiles - 1) * stripes_per_tile >= stripes / buckets.count) return std::nullopt;
  problem.dtype = first.value_bytes > kWordBytes ? DType::kInt64 : DType::kInt32;
  for (int64_t slots = kMostMergeSlots; slots > 0; slots -= 8 * kRepeatWords) {
    const TileShape shape = BucketTileShape(problem, buckets, 1, slots, first.value_bytes);
    const BucketRegroupBuffers buffers = {shape.Source().Buffers(tiles + 1, 0),
                                          BucketLoaderBuffersFor(slots, shape.updates.buffer, 1),
                                          ChunkWriterBuffersFor(tiles), BufferOfWords(2)};
    if (TotalBytes(buffers) > platform.ub_bytes) continue;
    const int64_t padded =
        first.per_group * (first.slots + int64_t{kBlockWords - 1} * buckets.count);
    const auto chunks = SortedChunksOf(tiles, first.groups, padded / slots + buckets.count, slots,
                                       first.value_bytes / kWordBytes, 0);
    if (!chunks) return std::nullopt;
    const int64_t offset = ChunkCount(first) * first.bytes;
    const int64_t bytes = offset + ChunkCount(*chunks) * chunks->bytes +
                          int64_t{first.groups} * buckets.count * 2 * kWordBytes;
    if (bytes > kMostWorkspaceBytes) return std::nullopt;
    const BucketRegroupTiling tiling = {
        shape.problem.task,
        first,
        {*chunks, ToUint32(offset), buckets, CheckedCast<uint16_t>(stripes_per_tile)},
        buffers};
    const BucketLoad load =
        BusiestBucket(first, buckets, problem.target_length(), sort.records_per_group);
    return RegroupPlan{tiling, problem.dtype, bytes, std::ceil(load.slots() / Real(slots)),
                       EstimateUs(shape, platform, tiling, load, tiles)};
  }
  return std::nullopt;
}

}  // namespace ascend_scatter
