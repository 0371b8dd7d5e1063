// One launch sorts each chunk of updates into the workspace. In a second, each bucket reads only
// its own segment of every chunk. More buckets mean more segments, and fewer mean that each tile
// filters more of its neighbours' records, so the planner tries several counts.
#include <algorithm>
#include <cmath>

#include "op_host/core/buckets/bucket_keys.h"
#include "op_host/core/buckets/bucket_loader.h"
#include "op_host/core/buckets/bucket_tiles.h"
#include "op_host/core/buckets/chunk_sorter.h"
#include "op_host/core/buckets/sorted_chunks.h"
#include "op_host/core/planner/ceiling.h"
#include "op_host/core/planner/planner.h"
#include "op_host/core/runs/values.h"
#include "op_host/core/tiles/hit_finder.h"
#include "op_host/core/tiles/scalar_updater.h"
#include "op_host/core/tiles/sorting_updater.h"

namespace ascend_scatter {
namespace {

constexpr int64_t kMostTilesPerBucket = 256;

// The two kernels of the second launch.
struct OneByOne {
  using Tiling = BucketApplyTiling;
  static constexpr const UpdaterModel& kUpdater = kScalarUpdater;

  // The scalar updater takes elements, so it can take no float32 total of 16-bit floats, and no
  // count.
  static bool Reduces(const Problem& problem) {
    return !RunObstacle(problem) && !problem.is_narrow_float() && !problem.reduction().needs_count;
  }
  static ScalarUpdaterBuffers BuffersFor(const TileShape& shape) {
    return ScalarUpdaterBuffersFor(shape);
  }
  static double ApplyCycles(const TileShape& shape, double hits) {
    return hits * ScalarCyclesPerHit(shape.problem);
  }
};

struct Merging {
  using Tiling = BucketMergeTiling;
  static constexpr const UpdaterModel& kUpdater = kSortingUpdater;

  static bool Reduces(const Problem& /*problem*/) { return true; }
  static SortingUpdaterBuffers BuffersFor(TileShape shape) {
    shape.updates.slots = 0;  // They are words already.
    return SortingUpdaterBuffersFor(shape);
  }
  static double ApplyCycles(const TileShape& shape, double hits) {
    return SortAndApplyCycles(shape, hits);
  }
};

BucketLoad LoadOf(const Problem& problem, const ChunkSortPlan& sort) {
  return BusiestBucket(sort.tiling.chunks, sort.tiling.buckets, problem.target_length(),
                       sort.records_per_group);
}

template <typename Second>
typename Second::Tiling TilingOf(const TileShape& shape, const BucketTiles& tiles) {
  return {shape.problem.task,
          tiles,
          {Second::BuffersFor(shape),
           BucketLoaderBuffersFor(shape.chunk_length, shape.updates.buffer), shape.TileBuffers()}};
}

template <typename Second>
double SecondLaunchUs(const TileShape& shape, const BucketTiles& cut, const BucketLoad& load,
                      double tiles, const Platform& platform) {
  const SortedChunks& chunks = cut.chunks;
  const Transfer& targets = shape.targets.transfer;
  const double moving =
      targets.LoadCycles() + price::kLoadLatency + targets.StoreCycles() + price::kStoreLatency;
  const auto chunk_cycles = [&](double slots) {
    return slots < 1 ? 0
                     : FindHitsCycles(shape, slots) +
                           Second::ApplyCycles(shape, slots * load.records / load.slots() / tiles);
  };
  const double full_chunks = std::floor(load.slots() / Real(shape.chunk_length));
  const double applying = Second::kUpdater.tile_cycles(shape) +
                          full_chunks * chunk_cycles(Real(shape.chunk_length)) +
                          chunk_cycles(load.slots() - full_chunks * Real(shape.chunk_length));
  const Transfer segments = SegmentsTransfer(chunks, load);
  const double reading = ReadBoundsCycles(chunks) + price::kIssue * segments.instructions;
  const double working =
      reading + tiles * (shape.tile_buffers == 1 ? applying + moving : std::max(applying, moving));
  const double bucket = std::max(working, segments.LoadCycles() + tiles * targets.LoadCycles());
  const int64_t jobs = int64_t{chunks.groups} * cut.buckets.count;
  const double cycles = Second::kUpdater.set_up_cycles(shape) +
                        (shape.tile_buffers == 1 ? 0 : moving) + Rounds(jobs, platform) * bucket;
  const double spilled_bytes = tiles > 1 ? tiles * segments.bytes : 0;
  const double bytes = 2 * tiles * targets.GmBytes() + segments.GmBytes() +
                       BoundsTransfer(chunks).GmBytes() + spilled_bytes;
  return LaunchUs(platform, jobs, cycles, bytes * Real(jobs));
}

// Gives the tile the longest chunk that fits UB beside it, if that is not too short.
template <typename Second>
std::optional<TileShape> FitChunk(const Problem& problem, const Platform& platform,
                                  const ChunkSortPlan& sort, int64_t stripes, int tile_buffers) {
  const int64_t least = RoundUp(platform.ub_bytes / 512, kRepeatWords);
  const auto wanted =
      static_cast<int64_t>(std::min(1.1 * LoadOf(problem, sort).slots(), Real(kLongChunkSlots)));
  for (int64_t slots = RoundUp(std::max(wanted, least), kRepeatWords); slots >= least;
       slots = slots * 7 / 8 / kRepeatWords * kRepeatWords) {
    TileShape shape = BucketTileShape(problem, sort.tiling.buckets, stripes, slots,
                                      sort.tiling.chunks.value_bytes);
    shape.tile_buffers = tile_buffers;
    if (shape.targets.slots > kMaxTileSlots || !Second::kUpdater.ub_bytes(shape))
      return std::nullopt;
    if (shape.updates.slots <= 2 * kMaxChunkSlots &&
        TotalBytes(TilingOf<Second>(shape, {}).buffers) <= platform.ub_bytes)
      return shape;
  }
  return std::nullopt;
}

template <typename Second>
std::optional<Plan> PlanTiles(Problem problem, const Platform& platform, const ChunkSortPlan& sort,
                              int64_t tiles, int tile_buffers) {
  const SortedChunks& chunks = sort.tiling.chunks;
  const Buckets& buckets = sort.tiling.buckets;
  const bool reduced = chunks.longest_run == 1;
  if (reduced) problem.task.scaled = false;  // The first launch has done that.
  const int64_t bucket_stripes =
      CeilDiv(StripeCount(buckets, problem.target_length()), buckets.count);
  const int64_t stripes = CeilDiv(bucket_stripes, tiles);
  const auto shape = FitChunk<Second>(problem, platform, sort, stripes, tile_buffers);
  if (!shape) return std::nullopt;
  const BucketLoad load = LoadOf(problem, sort);
  // Twice what even indices need.
  const int64_t spill_slots =
      stripes == bucket_stripes ? 0 : RoundUp(2 * static_cast<int64_t>(load.slots()), kRepeatWords);
  const uint32_t cores = CoresFor(int64_t{chunks.groups} * buckets.count, platform);
  const int64_t workspace_bytes =
      ChunkCount(chunks) * chunks.bytes + cores * spill_slots * (kWordBytes + chunks.value_bytes);
  if (workspace_bytes > kMostWorkspaceBytes) return std::nullopt;
  const BucketTiles cut = {chunks, ToUint32(spill_slots), buckets, CheckedCast<uint16_t>(stripes)};
  Plan plan = {
      {LaunchOf(sort.tiling, sort.dtype, CoresFor(ChunkCount(chunks), platform)),
       LaunchOf(TilingOf<Second>(*shape, cut), problem.dtype, cores)},
      workspace_bytes,
      sort.estimated_us + SecondLaunchUs<Second>(*shape, cut, load,
                                                 Real(CeilDiv(bucket_stripes, stripes)), platform)};
  if (!reduced) {
    plan.one_index_extra_us =
        OneIndexUs(problem, platform, buckets.lanes, Second::ApplyCycles(*shape, 1));
  }
  return plan;
}

// Tries more and more buckets, until each is one small tile.
template <typename Second>
void TryCounts(Offer& offer, const Problem& problem, const Platform& platform,
               const Buckets& stripes) {
  constexpr int64_t kSmallTileSlots = 2048;
  const int64_t group_slots = problem.target_length() * stripes.axis_pitch;
  const int64_t most_tile_slots = platform.ub_bytes / problem.element_bytes();
  for (int64_t least = CeilDiv(group_slots, most_tile_slots * kMostTilesPerBucket);;) {
    const auto buckets = DealStripes(stripes, problem.target_length(), platform, least,
                                     problem.group_count(stripes.lanes));
    if (!buckets) return;
    const auto sort = PlanChunkSort(problem, platform, *buckets, Second::Reduces(problem));
    if (!sort) return;
    const int64_t bucket_slots = CeilDiv(group_slots, buckets->count);
    int found = 0;
    for (int64_t tiles = CeilDiv(bucket_slots, most_tile_slots);
         tiles <= kMostTilesPerBucket && found < 3; tiles += CeilDiv(tiles, 4)) {
      found +=
          KeepCheaper(offer.plan, PlanTiles<Second>(problem, platform, *sort, tiles, 1)) ? 1 : 0;
      KeepCheaper(offer.plan, PlanTiles<Second>(problem, platform, *sort, tiles, 2));
      if (tiles == 1 && found == 1) break;
    }
    if (buckets->count < least || bucket_slots <= kSmallTileSlots) return;
    least = buckets->count + CeilDiv(buckets->count, 4) + 1;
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

template <typename Second>
Offer PlanBuckets(const Problem& problem, const Platform& platform) {
  if (problem.task.split_rank != 0) return Offer::Decline(kNoSingleStride);
  if (LeastUs(problem, platform) > kFarOverCeiling * CeilingUs(problem, platform))
    return Offer::Decline(
        "it would sort every element and move the whole target, which is far too slow");
  Offer offer = Offer::Decline("the axis is too long to sort by, or it needs too much workspace");
  for (const Buckets& stripes : StripeChoices(problem, platform))
    TryCounts<Second>(offer, problem, platform, stripes);
  return offer;
}

std::string DescribeTiles(const BucketTiles& tiles, const ScatterTask& task) {
  const Buckets& buckets = tiles.buckets;
  const int64_t stripes = CeilDiv(StripeCount(buckets, task.target_length), buckets.count);
  return Concat(int64_t{tiles.chunks.groups} * buckets.count, " buckets of ",
                CeilDiv(stripes, tiles.stripes_per_tile), " tiles of ", tiles.stripes_per_tile,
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
