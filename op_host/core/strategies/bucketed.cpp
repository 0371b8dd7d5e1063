// One launch sorts each chunk of updates into the workspace. In a second, each bucket reads only
// its own segment of every chunk. More buckets mean more segments, and fewer mean that each tile
// filters more of its neighbours' updates, so the planner tries several lengths.
#include <algorithm>
#include <cmath>

#include "op_host/core/buckets/chunk_sorter.h"
#include "op_host/core/planner/planner.h"
#include "op_host/core/tiles/hit_finder.h"
#include "op_host/core/tiles/pipeline.h"
#include "op_host/core/tiles/scalar_updater.h"

namespace ascend_scatter {
namespace {

// The buffers for loaded updates then take about a sixth of UB.
constexpr int64_t kUbBytesPerLoadedSlot = 180;
constexpr int64_t kChunksPerLoadOfBounds = 64;
constexpr int64_t kMostTilesPerBucket = 64;

// The second launch reads the workspace, where indices are int32 and already wrapped.
std::optional<TileShape> CutBucketTiles(Problem problem, const Platform& platform,
                                        const TileChoice& choice) {
  problem.task.index_bytes = kWordBytes;
  problem.task.wraps = problem.task.scalar_updates = false;
  std::optional<TileShape> shape = CutTiles(problem, platform, choice);
  if (!shape) return std::nullopt;
  const int64_t value_bytes = std::max<int64_t>(problem.element_bytes(), kWordBytes);
  shape->chunk_length = shape->indices.slots =
      RoundUp(platform.ub_bytes / kUbBytesPerLoadedSlot, kRepeatWords);
  shape->indices.layout.one_burst = true;
  shape->indices.buffer = BufferOfWords(shape->chunk_length);
  shape->updates.slots = shape->chunk_length * value_bytes / problem.element_bytes();
  shape->updates.buffer = BufferOfBytes(shape->chunk_length * value_bytes);
  return shape;
}

// For the busiest bucket: its updates, and how many segments hold any.
struct BucketLoad {
  double hits;
  double filled_segments;

  // Each segment is padded to a block.
  double slots() const { return hits + filled_segments * kBlockWords / 2; }
};

BucketLoad LoadOf(const Problem& problem, const SortedChunks& chunks) {
  const double hits =
      BusiestShare(Real(problem.update_count()) / chunks.bucket_count, chunks.bucket_count);
  return {hits, DistinctTargets(hits, chunks.chunks_per_lane)};
}

double TileCycles(const TileShape& shape, const BucketLoad& load, double tiles_per_bucket) {
  const Transfer& targets = shape.targets.transfer;
  const double moving =
      targets.LoadCycles() + price::kLoadLatency + targets.StoreCycles() + price::kStoreLatency;
  const double chunks = std::ceil(load.slots() / Real(shape.chunk_length));
  const double applying = kScalarUpdater.tile_cycles(shape) +
                          chunks * FindHitsCycles(shape, load.slots() / chunks) +
                          load.hits / tiles_per_bucket * ScalarCyclesPerHit(shape.problem);
  return shape.tile_buffers == 1 ? applying + moving : std::max(applying, moving);
}

double ApplyUs(const TileShape& shape, const SortedChunks& chunks, const Platform& platform) {
  const Problem& problem = shape.problem;
  const BucketLoad load = LoadOf(problem, chunks);
  const double segments = chunks.chunks_per_lane;
  const double tiles = chunks.bucket_length / Real(shape.length);
  const double loaded_bytes = (kWordBytes + chunks.value_bytes) * load.slots();
  const Transfer indices_and_values = {2 * load.filled_segments, 2 * load.filled_segments,
                                       loaded_bytes, false};
  const Transfer bounds = {1, segments, 2 * kWordBytes * segments, false};
  const double reading_bounds = bounds.LoadCycles() +
                                std::ceil(segments / kChunksPerLoadOfBounds) * price::kLoadLatency +
                                2 * segments * price::kScalarLoad;
  const double bucket = reading_bounds + price::kIssue * indices_and_values.instructions +
                        tiles * TileCycles(shape, load, tiles);
  const Transfer& targets = shape.targets.transfer;
  const double first_load_and_last_store = shape.tile_buffers == 1
                                               ? 0
                                               : targets.LoadCycles() + price::kLoadLatency +
                                                     targets.StoreCycles() + price::kStoreLatency;
  const double frequent =
      FrequentTargetHits(Real(problem.update_count()), Real(problem.target_length())) *
      ScalarCyclesPerHit(problem);
  const int64_t jobs = chunks.lane_count * chunks.bucket_count;
  const double cycles = kScalarUpdater.set_up_cycles(shape) + first_load_and_last_store + frequent +
                        Rounds(jobs, platform) * bucket;
  const double spilled_bytes = tiles > 1 ? tiles * loaded_bytes : 0;
  const double bytes = 2 * tiles * targets.GmBytes() + indices_and_values.GmBytes() +
                       bounds.GmBytes() + spilled_bytes;
  return LaunchUs(platform, jobs, cycles, bytes * Real(jobs));
}

std::optional<Plan> PlanBuckets(const Problem& problem, const Platform& platform,
                                const TileChoice& choice, int64_t tiles_per_bucket) {
  const std::optional<TileShape> shape = CutBucketTiles(problem, platform, choice);
  if (!shape) return std::nullopt;
  const ChunkLoaderBuffers loaded = shape->LoaderBuffers();
  const BucketApplyBuffers buffers = {
      ScalarUpdaterBuffersFor(*shape),
      {loaded.indices, loaded.updates, BufferOfBytes(kChunksPerLoadOfBounds * kBlockBytes)},
      shape->TileBuffers()};
  if (TotalBytes(buffers) > platform.ub_bytes) return std::nullopt;
  const std::optional<ChunkSortPlan> sort =
      PlanChunkSort(problem, platform, choice.length * tiles_per_bucket);
  if (!sort) return std::nullopt;

  const SortedChunks& chunks = sort->tiling.chunks;
  // Twice what even indices need.
  const int64_t spill_slots =
      tiles_per_bucket == 1
          ? 0
          : RoundUp(2 * static_cast<int64_t>(LoadOf(problem, chunks).slots()), kRepeatWords);
  const int64_t chunk_count = chunks.lane_count * chunks.chunks_per_lane;
  const uint32_t cores = CoresFor(chunks.lane_count * chunks.bucket_count, platform);
  if (chunk_count > kMostWorkspaceBytes / chunks.chunk_bytes) return std::nullopt;
  const int64_t workspace_bytes =
      chunk_count * chunks.chunk_bytes + cores * spill_slots * (kWordBytes + chunks.value_bytes);
  if (workspace_bytes > kMostWorkspaceBytes) return std::nullopt;
  const BucketApplyTiling apply = {shape->problem.task, chunks, ToUint32(choice.length),
                                   ToUint32(spill_slots), buffers};
  return Plan{
      {LaunchOf(sort->tiling, IntegerOfSameWidth(problem.dtype), CoresFor(chunk_count, platform)),
       LaunchOf(apply, problem.dtype, cores)},
      workspace_bytes,
      sort->estimated_us + ApplyUs(*shape, chunks, platform)};
}

// Tiles of at most `length`, several per bucket, in buckets that fill whole rounds over the cores.
void TryLongBuckets(Offer& offer, const Problem& problem, const Platform& platform,
                    int64_t length) {
  const int64_t lanes = problem.lane_count();
  const int64_t tiles = CeilDiv(problem.target_length(), length);
  const int64_t most = std::min(kMostTilesPerBucket, tiles * lanes / platform.vector_cores);
  for (int64_t per_bucket = 2; per_bucket <= most; per_bucket += (per_bucket + 1) / 2) {
    const int64_t buckets = FillRounds(CeilDiv(tiles, per_bucket), lanes, platform);
    const int64_t even_length =
        RoundUp(CeilDiv(problem.target_length(), buckets * per_bucket), kBlockBytes);
    KeepCheaper(offer.plan, PlanBuckets(problem, platform, {1, even_length, false}, per_bucket));
  }
}

}  // namespace

Offer PlanBucketed(const Problem& problem, const Platform& platform) {
  const ScatterStrides& strides = problem.task.axis;
  if (problem.task.split_rank != 0 || strides.input != 1 || strides.indices != 1 ||
      strides.updates > 1) {
    return Offer::Decline("the scatter axis is not contiguous");
  }
  if (problem.target_length() >= kMaxKey - kKeyBias)
    return Offer::Decline("an index is too large to sort");
  Offer offer = Offer::Decline(
      "the axis is too short to split, or needs too many tiles or too much workspace");
  ForEachWindowLength(problem, platform, 1, [&](int64_t length) {
    TryLongBuckets(offer, problem, platform, length);
    KeepCheaper(offer.plan, PlanBuckets(problem, platform, {1, length, true}, 1));
    return KeepCheaper(offer.plan, PlanBuckets(problem, platform, {1, length, false}, 1));
  });
  return offer;
}

std::string DescribeWork(const BucketSortTiling& tiling) {
  const SortedChunks& chunks = tiling.chunks;
  return Concat("sorts ", chunks.lane_count * chunks.chunks_per_lane, " chunks of ",
                chunks.chunk_length, " updates");
}

std::string DescribeWork(const BucketApplyTiling& tiling) {
  const SortedChunks& chunks = tiling.chunks;
  return Concat(chunks.lane_count * chunks.bucket_count, " buckets of ",
                chunks.bucket_length / tiling.tile_length, " tiles of 1 x ", tiling.tile_length);
}

}  // namespace ascend_scatter
