// One launch reduces each core's share of the updates into totals, and a second applies them.
#include <algorithm>
#include <cmath>

#include "op_host/core/planner/planner.h"
#include "op_host/core/runs/values.h"
#include "op_host/core/tiles/pipeline.h"
#include "op_host/core/tiles/sorting_updater.h"

namespace ascend_scatter {
namespace {

// The second launch, with strips of `pitch` targets.
std::optional<Plan> PlanApplying(const Problem& problem, const Platform& platform,
                                 const PartialTotals& totals, int64_t pitch) {
  const UbBuffer strip = BufferOfWords(pitch);
  const PartialApplyTiling tiling = {
      problem.task,
      totals,
      {BufferOfWords(totals.shares * pitch), strip, strip, BufferOfBits(pitch)}};
  const int64_t jobs = problem.lane_count() * CeilDiv(problem.target_length(), pitch);
  if (jobs > platform.vector_cores || TotalBytes(tiling.buffers) > platform.ub_bytes)
    return std::nullopt;
  const double words = Real(std::min(pitch, problem.target_length()));
  const Transfer loads = {2, totals.shares + 1.0, (totals.shares + 1) * words * kWordBytes};
  const Transfer store = {1, 1, words * kWordBytes};
  const double halvings = std::ceil(std::log2(totals.shares));
  const double cycles = loads.LoadCycles() + price::kLoadLatency + halvings * TwoInputCycles(1) +
                        TwoInputCycles(totals.shares * Real(pitch)) + MarkCycles(words) +
                        ReplaceMarkedCycles(words) + store.StoreCycles() + price::kStoreLatency;
  return Plan{{LaunchOf(tiling, problem.dtype, ToUint32(jobs))},
              problem.lane_count() * totals.shares * totals.bytes,
              LaunchUs(platform, jobs, cycles, Real(jobs) * (loads.GmBytes() + store.GmBytes()))};
}

std::optional<Plan> PlanShares(const Problem& problem, const Platform& platform,
                               int64_t most_shares) {
  Problem share = problem;
  share.task.update_count = CheckedCast<int32_t>(CeilDiv(problem.update_count(), most_shares));
  auto tiles = CutTiles(share, platform, {1, problem.target_length(), false});
  if (tiles) tiles->tile_count *= most_shares;
  const auto sorting = PlanChunks(tiles, platform, kSortingUpdater);
  if (!sorting) return std::nullopt;
  const TileShape& shape = sorting->shape;
  const UbBuffer tile = shape.TileBuffers().first;
  const int64_t shares = std::min(most_shares, CeilDiv(problem.update_count(), shape.chunk_length));
  const PartialTotals totals = {ToUint32(shares), ToUint32(TotalBytes(tile))};

  std::optional<Plan> best;
  for (int64_t pitch = RoundUp(problem.target_length(), kRepeatWords);;
       pitch = RoundUp(pitch / 2, kRepeatWords)) {
    KeepCheaper(best, PlanApplying(problem, platform, totals, pitch));
    if (pitch == kRepeatWords) break;
  }
  if (!best) return best;
  const PartialSortTiling tiling = {problem.task,
                                    totals,
                                    shape.Layouts(),
                                    {SortingUpdaterBuffersFor(shape), shape.LoaderBuffers(), tile}};
  best->launches.insert(best->launches.begin(),
                        LaunchOf(tiling, problem.dtype, ToUint32(problem.lane_count() * shares)));
  best->estimated_us += sorting->estimated_us;
  return best;
}

}  // namespace

Offer PlanPartial(const Problem& problem, const Platform& platform) {
  if (problem.element_bytes() != kWordBytes || !problem.reduction().combines() ||
      problem.counts_updates())
    return Offer::Decline("it takes only float32 and int32 reductions that count no updates");
  if (const auto obstacle = RunObstacle(problem)) return Offer::Decline(*obstacle);
  if (problem.task.split_rank != 0 ||
      (problem.task.axis.input != 1 && problem.target_length() != 1))
    return Offer::Decline("the scatter axis is not contiguous");
  if (problem.lane_count() > platform.vector_cores)
    return Offer::Decline("there are more lanes than cores");
  Offer offer;
  for (int64_t shares = platform.vector_cores / problem.lane_count(); shares > 0;
       shares = shares * 3 / 4)
    KeepCheaper(offer.plan, PlanShares(problem, platform, shares));
  if (!offer.plan) return offer;
  offer.refit = [shares = offer.plan->launches.front().tiling.partial_sort.totals.shares](
                    const Problem& smaller, const Platform& chip) {
    return Offer{PlanShares(smaller, chip, shares)};
  };
  return offer;
}

std::string DescribeWork(const PartialSortTiling& tiling) {
  return Concat("reduces ", tiling.totals.shares, " shares per lane, in chunks of ",
                tiling.layouts.indices.length, " updates");
}

std::string DescribeWork(const PartialApplyTiling& tiling) {
  return Concat("applies their totals in strips of ",
                TotalBytes(tiling.buffers.targets) / kWordBytes);
}

}  // namespace ascend_scatter
