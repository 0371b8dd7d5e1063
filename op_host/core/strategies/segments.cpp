// For indices that ascend. Chunks are dealt to the cores by position, with no sort. If
// a lane has several, a first launch combines the runs that cross into each of them.
#include <algorithm>
#include <cmath>

#include "op_host/core/primitives/layout.h"
#include "op_host/core/rows/hit_list.h"
#include "op_host/core/rows/source_chunk.h"
#include "op_host/core/rows/strips.h"

namespace ascend_scatter {
namespace {

enum SegmentsChoice : uint8_t { kStrips, kChunks };

// A longer chunk would leave too little of UB to the rows.
constexpr int64_t kLongestChunk = 2048;
constexpr double kCallsPerList = 100;
static_assert(kLongestChunk <= int64_t{1} << kTotalCountBits);

SegmentBuffers ListBuffers(const Problem& problem, int64_t length) {
  const int64_t capacity = RoundUp(std::max<int64_t>(length, kTotalsPerList), kRepeatWords);
  return {HitListBuffersFor(problem, capacity),
          BufferOfWords(kBlockWords + capacity + 1),
          BufferOfWords(problem.index_bytes() == kWordBytes ? 0 : kBlockWords + 2 * (length + 1)),
          BufferOfWords(kTotalsPerList),
          SourceBuffersFor(problem, length),
          {}};
}

// From loading `count` rows to storing the results of the `hits` among them.
RowCost ListCost(const Problem& problem, const RowBatchLayout& batch, double count, double hits,
                 double targets) {
  const Costs& costs = problem.costs();
  const Transfer rows = {2, 2, count * Real(problem.index_bytes())};
  const RowCost writing =
      RowWriterCost(problem, batch, hits, targets,
                    problem.gathers() ? UpdateOrder::kScattered : UpdateOrder::kConsecutive);
  const RowCost sources = FetchSourcesCost(problem, count);
  return {sources.cycles + rows.LoadCycles(costs) + costs.load_latency + 4 * costs.scalar_load +
              costs.Calls(kCallsPerList) + costs.AsInt32(problem.index_bytes(), count) +
              (problem.task.traps ? costs.Gather(count) + costs.AxisTest(count) : 0) +
              AppendCycles(problem, count, hits) + CutIntoRunsCycles(problem, hits, targets) +
              writing.cycles,
          rows.GmBytes(costs) + sources.gm_bytes + writing.gm_bytes};
}

template <typename Tiling>
void AddLaunch(Plan& plan, const Problem& problem, const Tiling& tiling, int64_t chunks,
               const RowCost& job) {
  const int64_t jobs = tiling.chunks.groups * StripsPerRow(problem, tiling.chunks.batch) * chunks;
  plan.launches.push_back(LaunchOf(tiling, problem, jobs));
  plan.estimate.even_us += problem.platform().LaunchUs(
      jobs,
      problem.costs().Ramp(tiling.chunks.length) + problem.platform().Rounds(jobs) * job.cycles,
      job.gm_bytes * Real(jobs));
}

// Returns false if the totals do not fit UB.
bool AddTotals(Plan& plan, Problem problem, SegmentChunks chunks) {
  problem.task.include_self = false;  // A total holds no old value.
  SegmentBuffers buffers = ListBuffers(problem, chunks.length);
  const auto batch = FitBatch(problem, chunks.batch, StripsPerRow(problem, chunks.batch),
                              problem.platform().ub_bytes - TotalBytes(buffers), Results::kTotals);
  if (!batch) return false;
  chunks.batch = *batch;
  buffers.writer = RowWriterBuffersFor(problem, *batch, Results::kTotals);
  const double run = Real(problem.update_count()) / Real(problem.target_length());
  AddLaunch(plan, problem, SegmentTotalsTiling{problem.task, chunks, buffers}, chunks.per_group,
            ListCost(problem, *batch, chunks.length, std::min<double>(run / 2, chunks.length), 1));
  return true;
}

Obstacle ObstacleTo(const Problem& problem) {
  const ScatterTask& task = problem.task;
  if (!problem.ascending) return "the indices are not known to ascend";
  if (!problem.reduction().combines() || !InfoOf(Kernel::kSegmentRows).Takes(problem.dtype) ||
      UnitChoices(problem).front() == 1 || task.scaled)
    return "it only reduces floats and int32, on the vector unit";
  if (problem.gathers() && !task.gathering.traps) return "a skipped source would break a run";
  if ((task.axis.indices != 1 && task.update_count != 1) ||
      problem.target_length() > kMaxWindowRows)
    return "it needs contiguous indices, for at most 2^30 rows";
  return problem.update_count() > kLongestChunk ? TotalsObstacle(problem) : std::nullopt;
}

// From the fewest chunks that fit, until every core has some.
void AddCandidates(Ladders& ladders, const Problem& problem, int64_t longest) {
  const Platform& platform = problem.platform();
  const int64_t count = problem.update_count();
  const int64_t room =
      platform.ub_bytes - TotalBytes(ListBuffers(problem, std::min(longest, count)));
  const int64_t least = CeilDiv(count, longest);
  const RowBatchLayout narrowest = NarrowestBatch(problem);
  for (const int64_t strips : StripCounts(problem, narrowest, room)) {
    const int64_t jobs = RowGroups(problem, narrowest) * strips;
    // One chunk needs no first launch, so it does not lie on the way to the others.
    if (least == 1) AddLadder(ladders, {strips}, kChunks, {1});
    AddLadder(
        ladders, {strips}, kChunks,
        PieceCounts(problem, std::max<int64_t>(least, 2), platform.FillRounds(least, jobs), jobs));
  }
}

// A longer chunk has less to set up per index, but leaves less of UB to the rows.
Ladders Candidates(const Problem& problem) {
  int64_t longest = kLongestChunk;
  while (TotalBytes(ListBuffers(problem, longest)) > problem.platform().ub_bytes / 3 &&
         longest > kRepeatWords)
    longest /= 2;
  Ladders ladders;
  AddCandidates(ladders, problem, longest);
  if (longest < std::min(kLongestChunk, problem.update_count()))
    AddCandidates(ladders, problem, longest * 3 / 2);
  return ladders;
}

std::optional<Plan> Build(const Problem& call, const Choice& choice) {
  Problem problem = call;
  const Platform& platform = problem.platform();
  const int64_t count = problem.update_count();
  const int64_t length = std::min(RoundUp(CeilDiv(count, choice[kChunks]), kBlockWords), count);
  const int64_t per_group = CeilDiv(count, length);
  SegmentBuffers buffers = ListBuffers(problem, length);
  const auto fitted = FitBatch(problem, NarrowestBatch(problem), choice[kStrips],
                               platform.ub_bytes - TotalBytes(buffers));
  if (!fitted || length > kLongestChunk) return std::nullopt;
  const RowBatchLayout& batch = *fitted;
  const int64_t groups = RowGroups(problem, batch);
  if (groups > INT32_MAX / per_group) return std::nullopt;
  const int64_t totals = per_group == 1 ? 0 : per_group;
  const auto end =
      EndOfTotals(problem, batch, 2 * RoundUp(groups * totals, kBlockWords) * kWordBytes, totals);
  if (!end) return std::nullopt;
  const SegmentChunks chunks = {ToUint32(groups), ToUint32(per_group), ToUint32(length), batch};
  Plan plan = {{}, *end, {}};
  if (per_group > 1 && (TotalsObstacle(problem) || !AddTotals(plan, problem, chunks)))
    return std::nullopt;
  if (per_group > 1) problem.task.traps = false;  // The first launch has tested the indices.
  buffers.writer = RowWriterBuffersFor(problem, batch);
  const double targets = Real(problem.target_length()) / Real(per_group);
  // Where runs are longer than a chunk, most of their updates are in totals.
  const double hits = Real(length) * std::min(2 * targets, 1.0);
  RowCost job = ListCost(problem, batch, Real(length), hits, std::max(targets, 1.0));
  const double later = Real(std::min<int64_t>(per_group - 1, kTotalsPerList));
  if (per_group > 1) {
    job.cycles += ListCost(problem, batch, later, 1, 1).cycles;
    plan.estimate.one_index_extra_us =
        platform.Rounds(groups * StripsPerRow(problem, batch)) * Real(per_group) / later *
        ListCost(problem, batch, later, later, 1).cycles / platform.clock_mhz;
  }
  AddLaunch(plan, problem, SegmentRowsTiling{problem.task, chunks, buffers}, per_group, job);
  return plan;
}

}  // namespace

const Strategy kSegmentsStrategy = {ObstacleTo, Candidates, Build, "strips chunks"};

std::string DescribeWork(const SegmentTotalsTiling& /*tiling*/) {
  return "combines the runs that go on from an earlier chunk";
}

std::string DescribeWork(const SegmentRowsTiling& tiling) {
  return Concat(DescribeBatch(tiling.task, tiling.chunks.batch), ", from ", tiling.chunks.per_group,
                " chunks of ", tiling.chunks.length, " ascending indices");
}

}  // namespace ascend_scatter
