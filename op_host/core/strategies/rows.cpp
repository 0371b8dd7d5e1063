// Moves only the rows that an index names. If the lanes do not form rows, each element is a row of
// its own, which suits scattered updates to a very large target.
#include <algorithm>
#include <cmath>

#include "op_host/core/planner/planner.h"
#include "op_host/core/primitives/layout.h"
#include "op_host/core/primitives/slot_table.h"
#include "op_host/core/rows/hit_list.h"
#include "op_host/core/rows/strips.h"

namespace ascend_scatter {
namespace {

constexpr int kChunkCandidates = 2;
// If a row cannot be stored between two of its updates, all of a window's hits must fit the list.
// Windows are sized to fill this part of it, which leaves room for uneven indices.
constexpr double kListFill = 0.7;

double Capacity(const RowsTiling& tiling) {
  return Real(TotalBytes(tiling.buffers.hits.ramp) / kWordBytes);
}

// Everything that does not depend on the strips and their owners.
RowsTiling TilingFor(const Problem& problem, const LayoutPlan& indices, int64_t length) {
  RowsTiling tiling{};
  tiling.task = problem.task;
  tiling.coordinates = 1;
  tiling.indices = IndexChunkOf(indices, length);
  RowsBuffers& buffers = tiling.buffers;
  const int64_t chunks_per_list = length < problem.update_count() ? 2 : 1;
  buffers.hits = HitListBuffersFor(std::min(chunks_per_list * indices.slots, kMostListHits));
  buffers.indices = Doubled(indices.buffer);
  if (problem.decodes_indices()) buffers.decoded_indices = BufferOfWords(indices.slots);
  if (!indices.layout.bursts_along_axis) buffers.slot_positions = BufferOfWords(indices.slots);
  buffers.owned = BufferOfBits(indices.slots);
  return tiling;
}

// For one pass over the indices, which finds `hits`.
double ScanCycles(const Problem& problem, const RowsTiling& tiling, const LayoutPlan& indices,
                  double hits) {
  const double slots = Real(indices.slots);
  const double chunks = Real(CeilDiv(problem.update_count(), tiling.indices.length));
  const double loading = indices.transfer.LoadCycles() + price::kLoadLatency;
  const double marking_owned =
      OneInputCycles(slots) + MarkInRangeCycles(slots) + TwoInputCycles(slots / 32);
  const double chunk = DecodeIndicesCycles(problem, slots) + AppendCycles(slots, hits / chunks) +
                       (tiling.owners > 1 ? marking_owned : 0);
  const double testing = std::ceil(chunks / tiling.owners) * TrapCycles(problem, slots);
  return loading + chunk + (chunks - 1) * std::max(loading, chunk) + testing;
}

// What the busiest owner has to do.
struct Share {
  double hits;
  double targets;
  double windows;
  double scans;
};

double ListsOf(const Share& share, const RowsTiling& tiling) {
  return std::max(share.windows, std::ceil(share.hits / Capacity(tiling)));
}

Share EvenShare(const Problem& problem, const RowsTiling& tiling) {
  double hits = Real(problem.update_count()) / tiling.owners;
  double targets = Real(problem.target_length()) / tiling.owners;
  if (tiling.owners > 1) {
    const double distinct = DistinctTargets(hits, targets);
    // The hash deals neighbouring rows out more evenly than chance would.
    const double busiest = std::min(BusiestShare(distinct, tiling.owners), targets + 1);
    hits *= std::max(busiest, 1.0) / distinct;
    targets *= std::max(busiest, 1.0) / distinct;
  }
  const bool one_window =
      MayStoreEarly(problem) || Real(problem.update_count()) <= Capacity(tiling);
  const double windows = std::clamp(one_window ? 1 : std::ceil(hits / kListFill / Capacity(tiling)),
                                    std::ceil(Real(problem.target_length()) / kMaxWindowRows),
                                    Real(problem.target_length()));
  return {hits, targets, windows, windows};
}

// A window that overflows is halved until it is the one row, and then doubles again.
Share OneRowShare(const Problem& problem, const RowsTiling& tiling, const Share& even) {
  const double hits = Real(problem.update_count());
  const bool overflows = !MayStoreEarly(problem) && hits > Capacity(tiling);
  const double halvings = overflows ? std::log2(Real(problem.target_length())) : 0;
  return {hits, 1, 1, even.scans + halvings * (1 + 2 * Capacity(tiling) / hits)};
}

double EstimateUs(const Problem& problem, const Platform& platform, const RowsTiling& tiling,
                  const LayoutPlan& indices, const Share& share) {
  const double lists = ListsOf(share, tiling);
  const RowCost writing =
      RowWriterCost(problem, tiling.batch, share.hits / lists, share.targets / share.windows);
  const double job =
      share.scans * ScanCycles(problem, tiling, indices, share.hits / share.scans) +
      lists * (GroupCycles(problem, share.hits / lists, share.targets / share.windows) +
               writing.cycles);
  // The first chunk loads meanwhile.
  const double tables = RampCycles(Capacity(tiling)) +
                        (indices.layout.bursts_along_axis ? 0 : SlotTableCycles(indices));
  const double set_up = std::max(tables - indices.transfer.LoadCycles() - price::kLoadLatency, 0.0);
  const double chunks = Real(CeilDiv(problem.update_count(), tiling.indices.length));
  const double average = Real(problem.update_count()) / tiling.owners / share.hits;
  const double job_bytes =
      share.windows * chunks * indices.transfer.GmBytes() + lists * writing.gm_bytes * average;
  return LaunchUs(platform, tiling.job_count, set_up + Rounds(tiling.job_count, platform) * job,
                  job_bytes * Real(tiling.job_count));
}

Plan PlanOwners(const Problem& problem, const Platform& platform, RowsTiling tiling,
                const LayoutPlan& indices, int64_t owners) {
  tiling.owners = CheckedCast<uint16_t>(owners);
  tiling.job_count = RowSets(problem, tiling.batch) * StripsPerRow(problem, tiling.batch) * owners;
  const Share even = EvenShare(problem, tiling);
  tiling.first_window_rows =
      CheckedCast<int32_t>(CeilDiv(problem.target_length(), static_cast<int64_t>(even.windows)));
  tiling.batch = QuickestBatch(problem, tiling.batch, even.hits / ListsOf(even, tiling),
                               even.targets / even.windows);
  tiling.buffers.writer = RowWriterBuffersFor(problem, tiling.batch);
  const double even_us = EstimateUs(problem, platform, tiling, indices, even);
  const double one_row_us =
      EstimateUs(problem, platform, tiling, indices, OneRowShare(problem, tiling, even));
  return Plan{{LaunchOf(tiling, problem.dtype, CoresFor(tiling.job_count, platform))},
              0,
              even_us,
              std::max(one_row_us - even_us, 0.0)};
}

// Every core adds to the time of a launch, so fewer owners are tried for as long as that pays.
Plan PlanStrips(const Problem& problem, const Platform& platform, const RowsTiling& tiling,
                const LayoutPlan& indices) {
  const int64_t strips = RowSets(problem, tiling.batch) * StripsPerRow(problem, tiling.batch);
  int64_t owners = std::clamp<int64_t>(platform.vector_cores / strips, 1,
                                       std::min(problem.update_count(), problem.target_length()));
  Plan best = PlanOwners(problem, platform, tiling, indices, owners);
  while ((owners = owners * 2 / 3) > 0) {
    Plan plan = PlanOwners(problem, platform, tiling, indices, owners);
    if (plan.estimated_us > best.estimated_us && owners > 2) break;
    if (plan.estimated_us < best.estimated_us) best = std::move(plan);
  }
  return best;
}

// Returns whether any plan fits UB.
bool PlanChunkLength(std::optional<Plan>& best, const Problem& problem, const Platform& platform,
                     int64_t length) {
  const auto indices = PlanIndexLayout(problem, kOneLane, length);
  if (!indices) return false;
  RowsTiling tiling = TilingFor(problem, *indices, length);
  const int64_t room = platform.ub_bytes - TotalBytes(tiling.buffers);
  bool fits = false;
  for (const bool on_scalar_unit : UnitChoices(problem)) {
    for (const RowBatchLayout& batch : BatchChoices(problem, platform, on_scalar_unit, room)) {
      tiling.batch = batch;
      KeepBetter(best, PlanStrips(problem, platform, tiling, *indices), problem, platform);
      fits = true;
    }
  }
  return fits;
}

int64_t EvenChunkLength(int64_t count, int64_t most) {
  const int64_t even = CeilDiv(count, CeilDiv(count, most));
  return std::min({RoundUp(even, kBlockBytes), most, count});
}

Offer Refit(const RowsTiling& similar, const Problem& problem, const Platform& platform) {
  const int64_t length = EvenChunkLength(problem.update_count(), similar.indices.length);
  const auto indices = PlanIndexLayout(problem, kOneLane, length);
  if (!indices) return {};
  RowsTiling tiling = TilingFor(problem, *indices, length);
  const auto batch = FitSimilarBatch(problem, similar.task, similar.batch,
                                     platform.ub_bytes - TotalBytes(tiling.buffers));
  if (!batch) return {};
  tiling.batch = *batch;
  return {PlanOwners(problem, platform, tiling, *indices, similar.owners)};
}

}  // namespace

Offer PlanRows(const Problem& problem, const Platform& platform) {
  const int64_t count = problem.update_count();
  // DMA gives each strided index a block of its own.
  const int64_t slots_per_index =
      problem.task.axis.indices == 1 ? 1 : kBlockBytes / problem.index_bytes();
  Offer offer;
  // A shorter chunk leaves more of UB to the rows.
  int64_t most = kMostListHits / slots_per_index;
  for (int found = 0; most > 0 && found < kChunkCandidates; most /= 2) {
    found += PlanChunkLength(offer.plan, problem, platform, EvenChunkLength(count, most)) ? 1 : 0;
    if (offer.plan && 2 * count <= most) break;
  }
  if (!offer.plan) return offer;
  offer.refit = [similar = offer.plan->launches.front().tiling.rows](const auto&... arguments) {
    return Refit(similar, arguments...);
  };
  return offer;
}

std::string DescribeWork(const RowsTiling& tiling) {
  return Concat(DescribeBatch(tiling.task, tiling.batch), ", dealt to ", tiling.owners,
                " owners, indices in chunks of ", tiling.indices.length);
}

}  // namespace ascend_scatter
