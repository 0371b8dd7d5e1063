#include "op_host/core/rows/row_sort.h"

#include <algorithm>
#include <cmath>

#include "op_host/core/rows/source_chunk.h"
#include "op_host/core/rows/strips.h"
#include "op_host/core/tiles/chunk_records.h"

namespace ascend_scatter {
namespace {

constexpr int64_t kShortestChunk = 16;
constexpr LayoutPlan kRamp = {kOneLaneLayout, 0, {}, {}};

// Without the old value. The scalar unit scales totals of int64 together with updates, in the last
// launch.
Problem ForTotals(Problem problem) {
  problem.task.include_self = false;
  if (problem.element_bytes() > kWordBytes) problem.task.scaled = false;
  return problem;
}

// Every so many updates get room for a total. In a very large call that room would fill the
// workspace, so the runs must be longer there, or get no totals at all.
int64_t LongestRunFor(const Problem& problem, const RowSortLimits& limits, int64_t chunk_length) {
  constexpr double kMostBytesOfTotals = kMostWorkspaceBytes / 4.0;
  if (!problem.reduction().combines()) return 1;
  const double to_fit = Real(problem.update_count()) * Real(problem.lane_count()) *
                        Real(TotalElementBytes(problem)) / kMostBytesOfTotals;
  if (TotalsObstacle(problem) || to_fit > UINT8_MAX) return 0;
  const int64_t least = std::max(static_cast<int64_t>(std::ceil(to_fit)), int64_t{3});
  return std::clamp<int64_t>(chunk_length / limits.updates_per_kept_record + 1, least, UINT8_MAX);
}

double FindEqualCycles(const Costs& costs, double records) {
  return costs.scalar_store + 3 * costs.OneInput(records) + costs.Gather(records) +
         costs.Mark(records) + costs.Compact(records);
}

double SortUs(const Problem& problem, const RowSortTiling& tiling, const LayoutPlan& indices,
              double targets) {
  const Costs& costs = problem.costs();
  const SortedRows& rows = tiling.rows;
  const SortedChunks& chunks = rows.chunks;
  const double updates = Real(problem.update_count()) / chunks.per_group;
  const double records = RecordsLeft(chunks, updates, targets);
  const double loading = indices.transfer.LoadCycles(costs) + costs.load_latency;
  const Problem positions = Positions(problem);
  const RecordSource source = {positions, 1, indices, kRamp};
  double chunk =
      costs.Calls(kCallsPerChunk) + loading + source.Cycles(Real(indices.slots), updates, true) +
      KeysCycles(costs, rows.buckets, Real(indices.slots)) + costs.Sort(updates) +
      ReduceCycles(positions, updates, updates, targets, chunks.longest_run == 1) +
      costs.OneInput(updates) + WriteChunkCycles(costs, chunks, rows.buckets.count, records);
  double bytes = indices.transfer.GmBytes(costs) +
                 ChunkTransfer(chunks, rows.buckets.count, records).GmBytes(costs);
  const RowCost sources = FetchSourcesCost(problem, updates);
  chunk += sources.cycles + SourcesAtCycles(problem, records) +
           (problem.weighs() ? costs.Zip(records) : 0);
  bytes += sources.gm_bytes;
  if (chunks.longest_run > 1) chunk += FindEqualCycles(costs, updates);
  const int64_t jobs = ChunkCount(chunks);
  const double long_runs =
      chunks.longest_run > 1 ? targets * ChanceOfAtLeast(chunks.longest_run, updates / targets) : 0;
  // One chunk with a long run is enough to delay the launch.
  if (long_runs * problem.platform().CoresFor(jobs) >= 1) {
    const double runs = std::max(long_runs, 1.0);
    const double hits = updates - records + runs;
    const double strips = Real(StripsPerRow(problem, rows.batch));
    const RowCost totals = RowWriterCost(ForTotals(problem), rows.batch, hits, runs);
    chunk += FindEqualCycles(costs, hits) + 2 * costs.Mark(updates) + 4 * costs.Compact(updates) +
             SourcesAtCycles(problem, hits) + strips * totals.cycles +
             runs * (2 * costs.scalar_store + costs.Calls(6));
    bytes += strips * totals.gm_bytes;
  }
  const double set_up = source.SetUpCycles() + costs.Ramp(updates) + costs.Ramp(rows.buckets.count);
  return problem.platform().LaunchUs(jobs, set_up + problem.platform().Rounds(jobs) * chunk,
                                     bytes * Real(jobs));
}

// Gives what is left of UB to the totals.
std::optional<RowSort> WithTotals(const Problem& problem, RowSortTiling tiling,
                                  const LayoutPlan& indices) {
  SortedRows& rows = tiling.rows;
  if (rows.chunks.longest_run > 1) {
    const Problem totals = ForTotals(problem);
    const auto batch =
        FitBatch(totals, OnUnit(rows.batch, UnitChoices(totals).front()), 1,
                 problem.platform().ub_bytes - TotalBytes(tiling.buffers), Results::kTotals);
    if (!batch) return std::nullopt;
    rows.batch = *batch;
    rows.totals_per_chunk = CheckedCast<uint16_t>(rows.chunks.slots / rows.chunks.longest_run);
    tiling.buffers.row_writer = RowWriterBuffersFor(totals, *batch, Results::kTotals);
  } else {
    rows.batch.uniform_updates = false;  // The writer has no buffer that it could fill.
  }
  const auto end = EndOfTotals(problem, rows.batch, ChunkCount(rows.chunks) * rows.chunks.bytes,
                               int64_t{rows.chunks.per_group} * rows.totals_per_chunk);
  if (!end) return std::nullopt;
  return RowSort{tiling, *end, SortUs(problem, tiling, indices, Real(problem.target_length())),
                 SortUs(problem, tiling, indices, 1)};
}

}  // namespace

// Takes the longest chunks that fit UB, evened out so that the cores get as many each.
std::optional<RowSort> PlanRowSort(const Problem& problem, const Buckets& buckets,
                                   const RowBatchLayout& batch, const RowSortLimits& limits) {
  const int64_t count = problem.update_count();
  const int64_t groups = RowGroups(problem, batch);
  Platform used = problem.platform();
  if (groups == 1)
    used.vector_cores = used.CoresWorthUsing(
        Real(count) * 2 * used.tuning.costs.Sort(kLongestRowChunk) / kLongestRowChunk);
  RowSortTiling tiling{};
  tiling.task = ForTotals(problem).task;
  tiling.buffers.chunk_writer = ChunkWriterBuffersFor(buckets.count);
  const int64_t room =
      LongestRunFor(problem, limits, 0) > 1 ? used.ub_bytes * 4 / 5 : used.ub_bytes;
  std::optional<RowSort> sorting;
  ShrinkToFit(limits.longest_chunk, [&](int64_t& most) {
    const int64_t even = CeilDiv(count, used.FillRounds(CeilDiv(count, most), groups));
    const int64_t length = std::min(RoundUp(even, kShortestChunk), count);
    most = std::min(most, length);
    const auto indices = PlanIndexLayout(problem, kOneLane, length);
    if (!indices || indices->slots > kLongestRowChunk) return false;
    // A key of 0 is written after the last record.
    const int64_t words = RoundUp(std::max<int64_t>(length, buckets.count) + 1, kRepeatWords);
    tiling.buffers.records = RecordSource{Positions(problem), 1, *indices, kRamp}.Buffers(words, 0);
    tiling.buffers.indices = indices->buffer;
    tiling.buffers.sources = SourceBuffersFor(problem, length);
    tiling.buffers.ramp_and_scratch = BufferOfWords(2 * words);
    if (TotalBytes(tiling.buffers) > room) return false;
    const auto chunks = SortedChunksOf(buckets.count, groups, CeilDiv(count, length), length,
                                       limits.value_words, LongestRunFor(problem, limits, length));
    if (!chunks) return true;
    tiling.rows = {*chunks, buckets, 0, batch};
    tiling.rows.chunks.value_bytes = CheckedCast<uint8_t>(RecordValueWords(problem) * kWordBytes);
    tiling.indices = IndexChunkOf(*indices, length);
    sorting = WithTotals(problem, tiling, *indices);
    return true;
  });
  return sorting;
}

std::string DescribeWork(const RowSortTiling& tiling) {
  return Concat("sorts ", ChunkCount(tiling.rows.chunks), " chunks of ", tiling.indices.length,
                " indices");
}

}  // namespace ascend_scatter
