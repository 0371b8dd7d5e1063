// One launch sorts each chunk of updates into the workspace. In the last, each tile reads only its
// own parcels. More tiles mean shorter parcels, so with very many a launch in between regroups
// the records.
#include <algorithm>
#include <cmath>

#include "op_host/core/buckets/bucket_tiles.h"
#include "op_host/core/buckets/chunk_sorter.h"
#include "op_host/core/buckets/regroup.h"
#include "op_host/core/tiles/pipeline.h"
#include "op_host/core/tiles/sorting_updater.h"

namespace ascend_scatter {
namespace {

enum MergedChoice : uint8_t { kStripes, kBuckets, kTilesPerBucket, kBuffers };

// DMA is quicker with long stripes. But a frequent stripe leaves this many records in every chunk,
// and they all go to one core.
constexpr int64_t kLongStripeBytes = 256;
constexpr int64_t kShortStripeBytes = 64;
constexpr int64_t kMostStripeSlots = 128;
// With fewer, some cores would get many more than others.
constexpr int64_t kLeastStripesPerCore = 8;
constexpr double kCallsPerTile = 220;

Buckets Stripes(int64_t lanes, int64_t axis_pitch, int64_t stripe_slots, bool contiguous) {
  return {1,
          CheckedCast<uint8_t>(lanes),
          CheckedCast<uint8_t>(axis_pitch),
          BitsToCount(stripe_slots),
          0,
          contiguous,
          false};
}

// A few choices of the lanes in a group and of the length of a stripe. Their counts are not set.
std::vector<Buckets> StripeChoices(const Problem& problem) {
  const ScatterDim inner = problem.inner();
  const int64_t bytes = problem.element_bytes();
  const int64_t block = kBlockBytes / bytes;
  const int64_t longest = std::min(kLongStripeBytes / bytes, kMostStripeSlots);
  const auto contiguous = [&](int64_t lanes) {
    const int64_t share =
        std::min(problem.target_length() * lanes,
                 problem.target_length() * problem.lane_count() / problem.platform().vector_cores);
    int64_t slots = longest;
    while (slots > block && share < slots * kLeastStripesPerCore) slots /= 2;
    return Stripes(lanes, lanes, slots, true);
  };
  if (problem.task.axis.input == 1) return {contiguous(1)};
  if (inner.strides.input != 1) return {Stripes(1, block, block, false)};
  std::vector<Buckets> choices;
  if (problem.task.axis.input == inner.extent && inner.extent <= longest)
    choices.push_back(contiguous(inner.extent));
  // Of groups of about equal size.
  const auto lanes_for = [&](int64_t most) {
    return std::min(RoundUp(CeilDiv(inner.extent, CeilDiv(inner.extent, most)), block),
                    inner.extent);
  };
  // The last group takes as long as the others, however few lanes it has.
  const int64_t widest = lanes_for(longest);
  const int64_t narrower = lanes_for(longest - block);
  const bool wastes_less = RoundUp(inner.extent, narrower) < RoundUp(inner.extent, widest);
  for (const int64_t lanes :
       {lanes_for(kShortStripeBytes / bytes), wastes_less ? narrower : widest, widest}) {
    const int64_t slots = std::max(int64_t{1} << BitsToCount(lanes), block);
    if (choices.empty() || choices.back().lanes != lanes)
      choices.push_back(Stripes(lanes, slots, slots, false));
  }
  return choices;
}

BucketMergeBuffers MergeBuffers(const TileShape& shape) {
  return {SortingUpdaterBuffersFor(shape),
          BucketLoaderBuffersFor(shape.chunk_length, shape.updates.buffer, 1), shape.TileBuffers()};
}

double MergeUs(const TileShape& shape, const TileRecords& records) {
  const Costs& costs = shape.problem.costs();
  const Transfer& targets = shape.targets.transfer;
  const double tile_load = targets.LoadCycles(costs) + costs.load_latency;
  const double tile_store = targets.StoreCycles(costs) + costs.store_latency;
  const SortedChunks& chunks = records.tiles.chunks;
  const BucketLoad& load = records.load;
  const double count = std::ceil(load.slots() / Real(shape.chunk_length));
  const double hits = load.records / count;
  const MergeTime time = MergeParcelsTime(shape, chunks, load, records.sorted_chunks, count);
  // This part of a chunk needs no tile yet.
  const double beginning = time.overlapped() + ReduceChunkCycles(shape, load.slots() / count, hits);
  const double chunk = beginning + ApplyRecordsCycles(shape, hits);
  const double each = std::max(chunk, time.loading);
  const double working =
      kSortingUpdater.tile_cycles(shape) + costs.Calls(kCallsPerTile) + count * each;
  // With one buffer, the next chunk's bounds load after the tile.
  const double waiting = tile_store + tile_load + time.fetching;
  const double tile = shape.tile_buffers == 1 ? working + std::max(waiting - beginning, 0.0)
                                              : std::max(working + targets.LoadCycles(costs) / 2,
                                                         tile_store + tile_load + time.loading);
  const double starting = time.loading - time.keys - time.issuing + targets.LoadCycles(costs);
  const double cycles = std::max(kSortingUpdater.set_up_cycles(shape) + time.fetching, starting) +
                        (shape.problem.platform().Rounds(shape.tile_count) - 1) * tile + working +
                        tile_store - (each - chunk) - (time.overlapped() - time.alone());
  const double bytes = 2 * targets.GmBytes(costs) + ParcelsTransfer(chunks, load).GmBytes(costs) +
                       BoundsTransfer(records.sorted_chunks).GmBytes(costs);
  return shape.problem.platform().LaunchUs(shape.tile_count, cycles,
                                           bytes * Real(shape.tile_count));
}

// Gives the tile the longest chunk that fits UB beside it, if that is not too short. It has room to
// spare, since indices without repeats leave more records.
std::optional<TileShape> FitMerge(const Problem& problem, const BucketTiles& tiles, double records,
                                  int tile_buffers) {
  const int64_t ub_bytes = problem.platform().ub_bytes;
  const int64_t least = CeilDiv(ub_bytes / 512, kRepeatWords);
  const auto wanted = static_cast<int64_t>(std::min(1.25 * records, Real(kMostMergeSlots)));
  TileShape shape = {};
  const auto fits = [&](int64_t repeats) {
    shape = BucketTileShape(problem, tiles.buckets, tiles.stripes_per_tile, repeats * kRepeatWords,
                            tiles.chunks.value_bytes);
    shape.tile_buffers = tile_buffers;
    return shape.targets.slots <= kMaxTileSlots && TotalBytes(MergeBuffers(shape)) <= ub_bytes;
  };
  if (!fits(least)) return std::nullopt;
  ShrinkToFit(std::max(CeilDiv(wanted, kRepeatWords), least), fits);
  return shape;
}

Obstacle ObstacleTo(const Problem& problem) {
  constexpr double kLargeTargetBytes = 1 << 25;
  constexpr double kMostTargetBytesPerUpdate = 4096;
  if (RunObstacle(problem)) return RunObstacle(problem);
  // This saves the host a long search, for example at each write to a KV cache.
  const double unused_bytes = Real(problem.target_length() * problem.element_bytes()) -
                              kMostTargetBytesPerUpdate * Real(problem.update_count());
  if (Real(problem.lane_count()) * unused_bytes > kLargeTargetBytes)
    return "it would move the whole target, which is far too large for its updates";
  return GridObstacle(problem);
}

// Many tiles mean short parcels. So from some number on, a bucket may have several tiles.
void AddCandidates(Ladders& ladders, const Problem& problem, const Buckets& stripes, int64_t kind) {
  constexpr int64_t kLeastTilesToRegroup = 100;
  const Platform& platform = problem.platform();
  const int64_t groups = problem.group_count(stripes.lanes);
  const int64_t most = StripeCount(stripes, problem.target_length());
  const int64_t word_bytes = std::max<int64_t>(problem.element_bytes(), kWordBytes);
  const int64_t fitting =
      CeilDiv(problem.target_length() * stripes.axis_pitch * word_bytes, platform.ub_bytes);
  for (const int64_t buffers : {1, 2}) {
    const int64_t least =
        std::max(buffers * fitting, buffers == 1 ? 1 : platform.vector_cores / groups + 1);
    if (buffers == 2 && least > most) break;
    AddLadder(ladders, {kind, 0, 1, buffers}, kBuckets,
              BucketCounts(problem, stripes, std::min(least, most), most, groups));
    // Times fall again where a tile's records start to fit one chunk.
    const int64_t for_one_chunk = CeilDiv(problem.update_count() * stripes.lanes, kMostMergeSlots);
    if (2 * for_one_chunk > 3 * least && for_one_chunk <= most) {
      AddLadder(ladders, {kind, 0, 1, buffers}, kBuckets,
                BucketCounts(problem, stripes, for_one_chunk, most, groups));
    }
    if (4 * least < kLeastTilesToRegroup) continue;
    Ladder& regrouped = ladders.emplace_back();
    for (const int64_t tiles :
         PieceCounts(problem, std::max(least, kLeastTilesToRegroup), most, groups)) {
      const int64_t buckets = BucketsAtMost(
          stripes, platform.FillRounds(static_cast<int64_t>(std::sqrt(Real(tiles))) + 1, groups));
      regrouped.push_back({kind, buckets, CeilDiv(tiles, buckets), buffers});
    }
  }
}

Ladders Candidates(const Problem& problem) {
  Ladders ladders;
  int64_t kind = 0;
  for (const Buckets& stripes : StripeChoices(problem))
    AddCandidates(ladders, problem, stripes, kind++);
  return ladders;
}

std::optional<Plan> Build(const Problem& problem, const Choice& choice) {
  const std::vector<Buckets> kinds = StripeChoices(problem);
  const Buckets& stripes = kinds[std::min(static_cast<size_t>(choice[kStripes]), kinds.size() - 1)];
  const auto buckets = WithCount(stripes, problem.target_length(), choice[kBuckets]);
  if (!buckets) return std::nullopt;
  const int64_t stripe_count = StripeCount(*buckets, problem.target_length());
  const int64_t bucket_stripes = CeilDiv(stripe_count, buckets->count);
  const int64_t tile_stripes = CeilDiv(bucket_stripes, choice[kTilesPerBucket]);
  const int64_t tiles = CeilDiv(bucket_stripes, tile_stripes);
  // A tile is never empty, so the smallest bucket must reach its last one.
  if ((tiles - 1) * tile_stripes >= stripe_count / buckets->count || tile_stripes > UINT16_MAX)
    return std::nullopt;
  const auto sort = PlanChunkSort(problem, *buckets);
  if (!sort) return std::nullopt;
  const SortedChunks& chunks = sort->tiling.chunks;
  Plan plan = {{LaunchOf(sort->tiling, problem, ChunkCount(chunks))},
               ChunkCount(chunks) * chunks.bytes,
               {sort->estimated_us}};
  std::optional<TileRecords> records = {
      {{chunks, 0, *buckets, ToUint32(tile_stripes)},
       BusiestBucket(chunks, *buckets, problem.target_length(), sort->records_per_group),
       Real(chunks.per_group)}};
  if (tiles > 1) records = AddRegrouping(plan, problem, *records);
  if (!records) return std::nullopt;

  Problem merging = problem;
  merging.task.scaled = false;  // The first launch has done that.
  auto shape =
      FitMerge(merging, records->tiles, records->load.slots(), CheckedCast<int>(choice[kBuffers]));
  if (!shape) return std::nullopt;
  shape->tile_count = int64_t{chunks.groups} * buckets->count * tiles;
  const BucketMergeTiling tiling = {shape->problem.task, records->tiles, MergeBuffers(*shape)};
  plan.launches.push_back(LaunchOf(tiling, problem, shape->tile_count));
  plan.estimate.even_us += MergeUs(*shape, *records);
  return plan;
}

}  // namespace

const Strategy kMergedStrategy = {
    ObstacleTo, Candidates, Build, "stripes buckets tiles buffers",
    "the axis is too long to sort by, or it needs too much workspace"};

std::string DescribeWork(const BucketSortTiling& tiling) {
  return Concat("sorts and reduces ", ChunkCount(tiling.chunks), " chunks of ",
                int{tiling.buckets.lanes}, " x ", tiling.indices.length, " updates");
}

std::string DescribeWork(const BucketMergeTiling& tiling) {
  const BucketTiles& tiles = tiling.tiles;
  return Concat(int64_t{tiles.chunks.groups} * tiles.buckets.count, " buckets of ",
                TilesPerBucket(tiles, tiling.task.target_length), " tiles of ",
                tiles.stripes_per_tile, " stripes of ", 1U << tiles.buckets.stripe_bits);
}

}  // namespace ascend_scatter
