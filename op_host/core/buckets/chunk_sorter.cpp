#include "op_host/core/buckets/chunk_sorter.h"

#include <algorithm>

#include "op_host/core/numerics/word_codec.h"
#include "op_host/core/primitives/indices.h"
#include "op_host/core/primitives/layout.h"
#include "op_host/core/primitives/ramp.h"
#include "op_host/core/primitives/sort.h"

namespace ascend_scatter {
namespace {

constexpr int64_t kLongestChunk = 4096;

SortedChunks SortedChunksOf(const Problem& problem, int64_t length, int64_t bucket_length) {
  const int64_t value_bytes = std::max<int64_t>(problem.element_bytes(), kWordBytes);
  const int64_t buckets = CeilDiv(problem.target_length(), bucket_length);
  // The next launch reads values up to one block of slots past the end, and so into the bounds.
  const int64_t bounds_bytes = std::max((buckets + 1) * kWordBytes, kBlockWords * value_bytes);
  SortedChunks chunks{};
  chunks.lane_count = problem.lane_count();
  chunks.chunks_per_lane = ToUint32(CeilDiv(problem.update_count(), length));
  chunks.chunk_length = ToUint32(length);
  chunks.chunk_bytes =
      ToUint32(RoundUp(length * (kWordBytes + value_bytes) + bounds_bytes, kBlockBytes));
  chunks.value_bytes = ToUint32(value_bytes);
  chunks.bucket_count = ToUint32(buckets);
  chunks.bucket_length = ToUint32(bucket_length);
  return chunks;
}

BucketSortBuffers BuffersFor(const Problem& problem, const SortedChunks& chunks,
                             const LayoutPlan& indices, const LayoutPlan& updates) {
  const int64_t bounds = RoundUp(chunks.bucket_count + 1, kRepeatWords);
  const int64_t words = std::max<int64_t>(chunks.chunk_length, bounds);
  BucketSortBuffers buffers{};
  buffers.sort = SortBuffersFor(words + kUnzipSlack);
  buffers.halves = HalvesBufferFor(problem, chunks.chunk_length);
  buffers.loader = {Doubled(indices.buffer), Doubled(updates.buffer)};
  buffers.ramp = buffers.offsets = BufferOfWords(words);
  if (problem.element_bytes() > kWordBytes)
    buffers.int64_offsets = BufferOfWords(chunks.chunk_length);
  buffers.mask = BufferOfBits(words);
  buffers.bucket_starts = buffers.bounds = BufferOfWords(bounds);
  return buffers;
}

double ChunkCycles(const Problem& problem, double count, double bounds) {
  const double keys = OneInputCycles(kSortGroup) + DecodeIndicesCycles(problem, count) +
                      ClampCycles(count) + OneInputCycles(count);
  const double one_word = ToWordsCycles(problem, count) + GatherCycles(count);
  const double two_words =
      2 * (4 * OneInputCycles(count) + 2 * GatherCycles(count) + TwoInputCycles(count));
  const double values =
      OneInputCycles(count) + (problem.element_bytes() > kWordBytes ? two_words : one_word);
  const double finding_bounds = 2 * OneInputCycles(bounds) + SearchCycles(bounds, count + 1);
  return keys + values + SortCycles(count) + UnzipCycles(count) + finding_bounds +
         OneInputCycles(count);
}

std::optional<ChunkSortPlan> PlanLength(const Problem& problem, const Platform& platform,
                                        int64_t length, int64_t bucket_length) {
  const auto indices = PlanIndexLayout(problem, kOneLane, length);
  const auto updates = PlanUpdateLayout(problem, kOneLane, length);
  if (!indices || !updates) return std::nullopt;
  const SortedChunks chunks = SortedChunksOf(problem, length, bucket_length);
  const BucketSortBuffers buffers = BuffersFor(problem, chunks, *indices, *updates);
  if (TotalBytes(buffers) > platform.ub_bytes) return std::nullopt;

  const double count = Real(std::min(length, problem.update_count()));
  const double bounds = chunks.bucket_count + 1;
  // Indices, values and bounds are stored separately, and the next chunk waits for all three.
  const Transfer result = {3, 3, (kWordBytes + chunks.value_bytes) * count + bounds * kWordBytes};
  const double chunk =
      ChunkCycles(problem, count, bounds) + result.StoreCycles() + price::kStoreLatency;
  const double set_up = RampCycles(std::max(Real(length), bounds)) + 3 * OneInputCycles(bounds);
  const double first_load =
      indices->transfer.LoadCycles() + updates->transfer.LoadCycles() + price::kLoadLatency;
  const int64_t jobs = chunks.lane_count * chunks.chunks_per_lane;
  const double bytes = indices->transfer.GmBytes() + updates->transfer.GmBytes() + result.GmBytes();
  return ChunkSortPlan{
      {problem.task, chunks, IndexChunkOf(*indices, length), updates->layout, buffers},
      LaunchUs(platform, jobs, std::max(set_up, first_load) + Rounds(jobs, platform) * chunk,
               bytes * Real(jobs))};
}

}  // namespace

std::optional<ChunkSortPlan> PlanChunkSort(Problem problem, const Platform& platform,
                                           int64_t bucket_length) {
  problem.dtype = IntegerOfSameWidth(problem.dtype);
  if (CeilDiv(problem.target_length(), bucket_length) * kWordBytes > platform.ub_bytes)
    return std::nullopt;
  for (int64_t most = kLongestChunk; most > 0; most -= kLongestChunk / 32) {
    const int64_t chunks =
        FillRounds(CeilDiv(problem.update_count(), most), problem.lane_count(), platform);
    const int64_t length = RoundUp(CeilDiv(problem.update_count(), chunks), kRepeatWords);
    if (auto plan = PlanLength(problem, platform, length, bucket_length)) return plan;
  }
  return std::nullopt;
}

}  // namespace ascend_scatter
