// Moves only the rows that an index names. If the lanes do not form rows, each element is a row of
// its own, which suits scattered updates to a very large target.
#include <algorithm>
#include <cmath>
#include <iterator>

#include "op_host/core/passes/flatten.h"
#include "op_host/core/rows/hit_list.h"
#include "op_host/core/rows/source_chunk.h"
#include "op_host/core/rows/strips.h"

namespace ascend_scatter {
namespace {

enum RowsChoice : uint8_t { kChunk, kUnit, kStrips, kOwners };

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
  const int chunks_per_list = length < problem.update_count() ? 2 : 1;
  buffers.hits =
      HitListBuffersFor(problem, std::min(chunks_per_list * indices.slots, kMostListHits));
  buffers.indices = Doubled(indices.buffer);
  if (problem.decodes_indices()) buffers.decoded_indices = BufferOfWords(indices.slots);
  if (!indices.layout.bursts_along_axis) buffers.slot_positions = BufferOfWords(indices.slots);
  buffers.owned = BufferOfBits(indices.slots);
  buffers.sources = SourceBuffersFor(problem, length);
  const Tuples& tuples = problem.tuples;
  if (tuples.depth == 0) return tiling;
  // Every core flattens all the tuples. The extents of their axes go last in the task's.
  ScatterTask& task = tiling.task;
  task.axis.indices = tiling.coordinates = tuples.depth;
  task.index_bytes = tuples.index_bytes;
  task.wraps = tuples.wraps;
  task.traps = tuples.traps;
  SetExtents(std::end(task.dims) - tuples.depth, tuples);
  const FlattenBuffers flattening = FlattenBuffersFor(tuples, indices.slots);
  buffers.indices = Repeated(flattening.tuples.first, chunks_per_list);
  buffers.decoded_indices = flattening.rows.first;
  buffers.int32_tuples = flattening.int32_tuples;
  return tiling;
}

// For one pass over the indices, which finds `hits`.
double ScanCycles(const Problem& problem, const RowsTiling& tiling, const LayoutPlan& indices,
                  double hits) {
  const Costs& costs = problem.costs();
  const double slots = Real(indices.slots);
  const double chunks = Real(CeilDiv(problem.update_count(), tiling.indices.length));
  const Transfer loads = problem.tuples.depth == 0
                             ? indices.transfer
                             : TuplesTransfer(problem.tuples, tiling.indices.length);
  const double loading = loads.LoadCycles(costs) + costs.load_latency;
  const double decoding = problem.tuples.depth == 0
                              ? DecodeIndicesCycles(problem, slots)
                              : FlattenCycles(costs, problem.tuples, tiling.indices.length);
  const double marking_owned =
      costs.OneInput(slots) + costs.TwoInputs(slots / 32) +
      (tiling.owners == 2 ? costs.MarkInRange(slots) : costs.MarkInShortRange(slots));
  const double chunk = decoding + FetchSourcesCost(problem, slots).cycles +
                       AppendCycles(problem, slots, hits / chunks) +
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

double EstimateUs(const Problem& problem, const RowsTiling& tiling, const LayoutPlan& indices,
                  const Share& share) {
  const Costs& costs = problem.costs();
  const double lists = ListsOf(share, tiling);
  const RowCost writing =
      RowWriterCost(problem, tiling.batch, share.hits / lists, share.targets / share.windows);
  const double job =
      share.scans * ScanCycles(problem, tiling, indices, share.hits / share.scans) +
      lists * (SortIntoRunsCycles(problem, share.hits / lists, share.targets / share.windows) +
               writing.cycles);
  // The first chunk loads meanwhile.
  const double tables = costs.Ramp(Capacity(tiling)) +
                        (indices.layout.bursts_along_axis ? 0 : SlotTableCycles(costs, indices));
  const double set_up =
      std::max(tables - indices.transfer.LoadCycles(costs) - costs.load_latency, 0.0);
  const double chunks = Real(CeilDiv(problem.update_count(), tiling.indices.length));
  const double average = Real(problem.update_count()) / tiling.owners / share.hits;
  const double job_bytes = share.windows * chunks *
                               (indices.transfer.GmBytes(costs) +
                                FetchSourcesCost(problem, tiling.indices.length).gm_bytes) +
                           lists * writing.gm_bytes * average;
  return problem.platform().LaunchUs(tiling.job_count,
                                     set_up + problem.platform().Rounds(tiling.job_count) * job,
                                     job_bytes * Real(tiling.job_count));
}

int64_t EvenChunkLength(int64_t count, int64_t most) {
  const int64_t even = CeilDiv(count, CeilDiv(count, most));
  return std::min({RoundUp(even, kBlockBytes), most, count});
}

Obstacle ObstacleTo(const Problem& problem) {
  const ScatterTask& task = problem.task;
  if (uint32_t{task.lane_rank} + task.split_rank + problem.tuples.depth > std::size(task.dims))
    return "the task has no room for the axes of the tuples";
  return std::nullopt;
}

// Every core adds to the time of a launch, so fewer owners may be quicker.
void AddCandidates(Ladders& ladders, const Problem& problem, int64_t length, int64_t room) {
  for (const int64_t unit : UnitChoices(problem)) {
    const RowBatchLayout narrowest = OnUnit(NarrowestBatch(problem), unit);
    for (const int64_t strips : StripCounts(problem, narrowest, room)) {
      const int64_t jobs = RowGroups(problem, narrowest) * strips;
      const int64_t most =
          std::clamp<int64_t>(problem.platform().vector_cores / jobs, 1,
                              std::min(problem.update_count(), problem.target_length()));
      const std::vector<int64_t> owners = PieceCounts(problem, 1, most, jobs);
      AddLadder(ladders, {length, unit, strips}, kOwners, {owners.rbegin(), owners.rend()});
    }
  }
}

// A shorter chunk leaves more of UB to the rows, so the two longest that fit are tried.
Ladders Candidates(const Problem& problem) {
  const int64_t count = problem.update_count();
  // DMA gives each strided index a block of its own.
  const int64_t slots_per_index =
      problem.task.axis.indices == 1 ? 1 : kBlockBytes / problem.index_bytes();
  Ladders ladders;
  int found = 0;
  for (int64_t most = kMostListHits / slots_per_index; most > 0 && found < 2; most /= 2) {
    const int64_t length = EvenChunkLength(count, most);
    const auto indices = PlanIndexLayout(problem, kOneLane, length);
    if (!indices) continue;
    const size_t before = ladders.size();
    AddCandidates(
        ladders, problem, length,
        problem.platform().ub_bytes - TotalBytes(TilingFor(problem, *indices, length).buffers));
    if (ladders.size() != before) found += 2 * count <= most ? 2 : 1;
  }
  return ladders;
}

std::optional<Plan> Build(const Problem& problem, const Choice& choice) {
  const int64_t length = EvenChunkLength(problem.update_count(), choice[kChunk]);
  const auto indices = PlanIndexLayout(problem, kOneLane, length);
  if (!indices || indices->slots > kMostListHits) return std::nullopt;
  RowsTiling tiling = TilingFor(problem, *indices, length);
  const auto batch =
      FitBatch(problem, OnUnit(NarrowestBatch(problem), choice[kUnit]), choice[kStrips],
               problem.platform().ub_bytes - TotalBytes(tiling.buffers));
  if (!batch) return std::nullopt;
  tiling.owners = CheckedCast<uint16_t>(choice[kOwners]);
  tiling.job_count = RowGroups(problem, *batch) * StripsPerRow(problem, *batch) * tiling.owners;
  const Share even = EvenShare(problem, tiling);
  tiling.first_window_rows =
      CheckedCast<int32_t>(CeilDiv(problem.target_length(), static_cast<int64_t>(even.windows)));
  tiling.batch = ShortenBatch(problem, *batch, even.hits / ListsOf(even, tiling));
  tiling.buffers.writer = RowWriterBuffersFor(problem, tiling.batch);
  return Plan{
      {LaunchOf(tiling, problem, tiling.job_count)},
      0,
      EstimateOf(EstimateUs(problem, tiling, *indices, even),
                 EstimateUs(problem, tiling, *indices, OneRowShare(problem, tiling, even)))};
}

}  // namespace

const Strategy kRowsStrategy = {ObstacleTo, Candidates, Build, "chunk unit strips owners"};

std::string DescribeWork(const RowsTiling& tiling) {
  return Concat(DescribeBatch(tiling.task, tiling.batch), ", dealt to ", tiling.owners,
                " owners, indices in chunks of ", tiling.indices.length);
}

}  // namespace ascend_scatter
