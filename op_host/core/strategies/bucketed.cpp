// One launch sorts each chunk of updates into the workspace. In the last, each tile reads only its
// own segments. More tiles mean shorter segments, so with very many a launch in between regroups
// the records.
#include <algorithm>
#include <cmath>

#include "op_host/core/buckets/bucket_keys.h"
#include "op_host/core/buckets/bucket_loader.h"
#include "op_host/core/buckets/bucket_tiles.h"
#include "op_host/core/buckets/chunk_sorter.h"
#include "op_host/core/planner/ceiling.h"
#include "op_host/core/planner/planner.h"
#include "op_host/core/strategies/regroup.h"
#include "op_host/core/tiles/hit_finder.h"
#include "op_host/core/tiles/scalar_updater.h"
#include "op_host/core/tiles/sorting_updater.h"

namespace ascend_scatter {
namespace {

// Of a chunk in UB: the cycles that need no tile yet, and the others.
struct ChunkCycles {
  double beginning;
  double applying;
};

// The two kernels of the last launch.
struct OneByOne {
  using Tiling = BucketApplyTiling;
  static constexpr const UpdaterModel& kUpdater = kScalarUpdater;
  static constexpr auto kBuffersFor = ScalarUpdaterBuffersFor;

  // The scalar updater takes elements, so it can take no float32 total of 16-bit floats, and no
  // count.
  static bool Reduces(const Problem& problem) {
    return !RunObstacle(problem) && !problem.is_narrow_float() && !problem.reduction().needs_count;
  }
  static ChunkCycles Cycles(const TileShape& shape, const MergeTime& time, double slots,
                            double hits) {
    return {
        0, time.fetching + FindHitsCycles(shape, slots) + hits * ScalarCyclesPerHit(shape.problem)};
  }
};

struct Merging {
  using Tiling = BucketMergeTiling;
  static constexpr const UpdaterModel& kUpdater = kSortingUpdater;
  static constexpr auto kBuffersFor = SortingUpdaterBuffersFor;

  static bool Reduces(const Problem& /*problem*/) { return true; }
  static ChunkCycles Cycles(const TileShape& shape, const MergeTime& time, double slots,
                            double hits) {
    return {time.overlapped() + ReduceChunkCycles(shape, slots, hits),
            ApplyRecordsCycles(shape, hits)};
  }
};

template <typename Last>
typename Last::Tiling TilingOf(const TileShape& shape, const BucketTiles& tiles) {
  return {shape.problem.task,
          tiles,
          {Last::kBuffersFor(shape),
           BucketLoaderBuffersFor(shape.chunk_length, shape.updates.buffer, shape.chunk_buffers),
           shape.TileBuffers()}};
}

template <typename Last>
double LastLaunchUs(const TileShape& shape, const TileRecords& records, const Platform& platform) {
  const Transfer& targets = shape.targets.transfer;
  const double tile_load = targets.LoadCycles() + price::kLoadLatency;
  const double tile_store = targets.StoreCycles() + price::kStoreLatency;
  const SortedChunks& chunks = records.tiles.chunks;
  const BucketLoad& segments = records.load;
  const double count = std::ceil(segments.slots() / Real(shape.chunk_length));
  const MergeTime time = MergeSegmentsTime(shape, chunks, segments, records.sorted_chunks, count);
  const ChunkCycles chunk =
      Last::Cycles(shape, time, segments.slots() / count, segments.records / count);
  const double each = std::max(chunk.beginning + chunk.applying, time.loading);
  const double working = Last::kUpdater.tile_cycles(shape) + count * each;
  // With one buffer, the next chunk's bounds load after the tile.
  const double waiting = tile_store + tile_load + (chunk.beginning == 0 ? 0 : time.fetching);
  const double tile = shape.tile_buffers == 1 ? working + std::max(waiting - chunk.beginning, 0.0)
                                              : std::max(working + targets.LoadCycles() / 2,
                                                         tile_store + tile_load + time.loading);
  const double starting = time.loading - time.keys - time.issuing + targets.LoadCycles();
  const double cycles = std::max(Last::kUpdater.set_up_cycles(shape) + time.fetching, starting) +
                        (Rounds(shape.tile_count, platform) - 1) * tile + working + tile_store -
                        (each - chunk.beginning - chunk.applying) -
                        (chunk.beginning == 0 ? 0 : time.overlapped() - time.alone());
  const double bytes = 2 * targets.GmBytes() + SegmentsTransfer(chunks, segments).GmBytes() +
                       BoundsTransfer(records.sorted_chunks).GmBytes();
  return LaunchUs(platform, shape.tile_count, cycles, bytes * Real(shape.tile_count));
}

// Gives the tile the longest chunk that fits UB beside it, if that is not too short. It has room to
// spare, since indices without repeats leave more records.
template <typename Last>
std::optional<TileShape> FitChunk(const Problem& problem, const Platform& platform,
                                  const TileRecords& records, int tile_buffers) {
  const BucketTiles& tiles = records.tiles;
  const int64_t least = RoundUp(platform.ub_bytes / 512, kRepeatWords);
  const auto wanted =
      static_cast<int64_t>(std::min(1.25 * records.load.slots(), Real(kMostMergeSlots)));
  for (int64_t slots = RoundUp(std::max(wanted, least), kRepeatWords); slots >= least;
       slots = slots * 7 / 8 / kRepeatWords * kRepeatWords) {
    TileShape shape = BucketTileShape(problem, tiles.buckets, tiles.stripes_per_tile, slots,
                                      tiles.chunks.value_bytes);
    shape.tile_buffers = tile_buffers;
    shape.chunk_buffers = Last::kUpdater.begin_cycles == nullptr ? 2 : 1;
    if (shape.targets.slots > kMaxTileSlots) return std::nullopt;
    if ((shape.chunk_buffers == 1 || shape.updates.slots <= 2 * kMaxChunkSlots) &&
        TotalBytes(TilingOf<Last>(shape, {}).buffers) <= platform.ub_bytes)
      return shape;
  }
  return std::nullopt;
}

// Adds the last launch to `plan`, and keeps that if it is the cheapest so far. Returns whether it
// is.
template <typename Last>
bool TryLastLaunch(Offer& offer, Problem problem, const Platform& platform, const Plan& plan,
                   const TileRecords& records) {
  const BucketTiles& tiles = records.tiles;
  const int64_t tile_count = int64_t{tiles.chunks.groups} * tiles.buckets.count *
                             TilesPerBucket(tiles, problem.target_length());
  const bool reduced = Last::Reduces(problem);
  if (reduced) problem.task.scaled = false;  // The first launch has done that.
  bool kept = false;
  for (int buffers = 1; buffers <= (tile_count > platform.vector_cores ? 2 : 1); ++buffers) {
    auto shape = FitChunk<Last>(problem, platform, records, buffers);
    if (!shape) break;
    shape->tile_count = tile_count;
    const double us = plan.estimated_us + LastLaunchUs<Last>(*shape, records, platform);
    if (offer.plan && offer.plan->estimated_us <= us) continue;
    Plan whole = plan;
    whole.launches.push_back(
        LaunchOf(TilingOf<Last>(*shape, tiles), problem.dtype, CoresFor(tile_count, platform)));
    whole.estimated_us = us;
    if (!reduced) {
      whole.one_index_extra_us =
          OneIndexUs(problem, platform, tiles.buckets.lanes, ScalarCyclesPerHit(problem));
    }
    offer.plan = std::move(whole);
    kept = true;
  }
  return kept;
}

// With about `tiles` tiles per group, in at least `least` buckets. Returns whether a plan is kept.
template <typename Last>
bool TryBuckets(Offer& offer, const Problem& problem, const Platform& platform,
                const Buckets& stripes, int64_t least, int64_t tiles) {
  const int64_t groups = problem.group_count(stripes.lanes);
  const auto buckets = DealStripes(stripes, problem.target_length(), platform, least, groups);
  if (!buckets) return false;
  const int64_t stripe_count = StripeCount(*buckets, problem.target_length());
  const int64_t bucket_stripes = CeilDiv(stripe_count, buckets->count);
  const int64_t tile_stripes =
      CeilDiv(bucket_stripes, least == tiles ? 1 : CeilDiv(tiles, buckets->count));
  // A tile is never empty, so the smallest bucket must reach its last one.
  if ((CeilDiv(bucket_stripes, tile_stripes) - 1) * tile_stripes >= stripe_count / buckets->count ||
      tile_stripes > UINT16_MAX)
    return false;
  const auto sort = PlanChunkSort(problem, platform, *buckets, Last::Reduces(problem));
  if (!sort) return false;
  const SortedChunks& chunks = sort->tiling.chunks;
  Plan plan = {{LaunchOf(sort->tiling, sort->dtype, CoresFor(ChunkCount(chunks), platform))},
               ChunkCount(chunks) * chunks.bytes,
               sort->estimated_us};
  std::optional<TileRecords> records = {
      {{chunks, 0, *buckets, ToUint32(tile_stripes)},
       BusiestBucket(chunks, *buckets, problem.target_length(), sort->records_per_group),
       Real(chunks.per_group)}};
  if (tile_stripes != bucket_stripes) records = AddRegrouping(plan, problem, platform, *records);
  return records && TryLastLaunch<Last>(offer, problem, platform, plan, *records);
}

// `choice` is a place in the list of StripeChoices.
template <typename Last>
Planner RefitFor(size_t choice, int64_t least, int64_t tiles) {
  return [=](const Problem& problem, const Platform& platform) {
    const std::vector<Buckets> choices = StripeChoices(problem, platform);
    Offer offer;
    TryBuckets<Last>(offer, problem, platform, choices[std::min(choice, choices.size() - 1)], least,
                     tiles);
    return offer;
  };
}

// Tries more and more tiles, until they are small. With little UB, only smaller ones may fit.
template <typename Last>
void TryCounts(Offer& offer, const Problem& problem, const Platform& platform,
               const Buckets& stripes, size_t choice) {
  constexpr int64_t kSmallTileSlots = 2048;
  constexpr int64_t kLeastTilesToRegroup = 100;
  const int64_t groups = problem.group_count(stripes.lanes);
  const int64_t group_slots = problem.target_length() * stripes.axis_pitch;
  const int64_t most_tile_slots = platform.ub_bytes / std::max<int64_t>(problem.element_bytes(), 2);
  const int64_t small_tile = std::min(kSmallTileSlots, most_tile_slots / 16);
  for (int64_t tiles = CeilDiv(group_slots, most_tile_slots);;
       tiles = FillRounds(tiles, groups, platform) + CeilDiv(tiles, 8)) {
    const auto try_buckets = [&](int64_t least) {
      if (TryBuckets<Last>(offer, problem, platform, stripes, least, tiles))
        offer.refit = RefitFor<Last>(choice, least, tiles);
    };
    try_buckets(tiles);
    if (tiles >= kLeastTilesToRegroup) try_buckets(static_cast<int64_t>(std::sqrt(Real(tiles))));
    if (group_slots <= tiles * (offer.plan ? small_tile : small_tile / 8)) return;
  }
}

// Sorting every update, and moving the whole target, takes at least this long. Checking it first
// saves the host a long search, for example at each write to a KV cache.
double LeastUs(const Problem& problem, const Platform& platform) {
  const double lanes = Real(problem.lane_count());
  const double cycles_per_update = SortCycles(kLongChunkSlots) / kLongChunkSlots;
  return LaunchUs(platform, platform.vector_cores,
                  lanes * Real(problem.update_count()) * cycles_per_update / platform.vector_cores,
                  2 * lanes * Real(problem.target_length() * problem.element_bytes()));
}

template <typename Last>
Offer PlanBuckets(const Problem& problem, const Platform& platform) {
  if (problem.task.split_rank != 0) return Offer::Decline(kNoSingleStride);
  if (LeastUs(problem, platform) > kFarOverCeiling * CeilingUs(problem, platform))
    return Offer::Decline(
        "it would sort every element and move the whole target, which is far too slow");
  Offer offer = Offer::Decline("the axis is too long to sort by, or it needs too much workspace");
  const std::vector<Buckets> choices = StripeChoices(problem, platform);
  for (size_t choice = 0; choice < choices.size(); ++choice)
    TryCounts<Last>(offer, problem, platform, choices[choice], choice);
  return offer;
}

std::string DescribeTiles(const BucketTiles& tiles, const ScatterTask& task) {
  const Buckets& buckets = tiles.buckets;
  return Concat(int64_t{tiles.chunks.groups} * buckets.count, " buckets of ",
                TilesPerBucket(tiles, task.target_length), " tiles of ", tiles.stripes_per_tile,
                " stripes of ", 1U << buckets.stripe_bits);
}

}  // namespace

Offer PlanBucketed(const Problem& problem, const Platform& platform) {
  return PlanBuckets<OneByOne>(problem, platform);
}

Offer PlanMerged(const Problem& problem, const Platform& platform) {
  if (const auto obstacle = RunObstacle(problem)) return Offer::Decline(*obstacle);
  return PlanBuckets<Merging>(problem, platform);
}

std::string DescribeWork(const BucketSortTiling& tiling) {
  return Concat(tiling.chunks.longest_run == 1 ? "sorts and reduces " : "sorts ",
                ChunkCount(tiling.chunks), " chunks of ", int{tiling.buckets.lanes}, " x ",
                tiling.indices.length, " updates");
}

std::string DescribeWork(const BucketApplyTiling& tiling) {
  return DescribeTiles(tiling.tiles, tiling.task);
}
std::string DescribeWork(const BucketMergeTiling& tiling) {
  return DescribeTiles(tiling.tiles, tiling.task);
}

}  // namespace ascend_scatter
