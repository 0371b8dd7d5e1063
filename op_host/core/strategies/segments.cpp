// For indices that are known to ascend. Chunks are dealt to the cores by position, with no sort. If
// a lane has several, a first launch combines the runs that cross into each of them.
#include <algorithm>
#include <cmath>

#include "op_host/core/planner/planner.h"
#include "op_host/core/primitives/transfer.h"
#include "op_host/core/rows/hit_list.h"
#include "op_host/core/rows/strips.h"
#include "op_host/core/rows/totals.h"

namespace ascend_scatter {
namespace {

// A longer chunk would leave too little of UB to the rows.
constexpr int64_t kLongestChunk = 2048;
static_assert(kLongestChunk <= int64_t{1} << kTotalCountBits);

SegmentBuffers ListBuffers(int64_t length) {
  const int64_t capacity = RoundUp(std::max<int64_t>(length, kTotalsPerList), kRepeatWords);
  return {HitListBuffersFor(capacity),
          BufferOfWords(kBlockWords + capacity + 1),
          BufferOfWords(kTotalsPerList),
          {}};
}

// From loading `count` rows to storing the results of the `hits` among them.
RowCost ListCost(const Problem& problem, const RowBatchLayout& batch, double count, double hits,
                 double targets) {
  const Transfer rows = {2, 2, count * kWordBytes};
  const RowCost writing = RowWriterCost(problem, batch, hits, targets, UpdateOrder::kConsecutive);
  return {rows.LoadCycles() + price::kLoadLatency + 4 * price::kScalarLoad +
              AppendCycles(count, hits) + GroupInOrderCycles(hits) + writing.cycles,
          rows.GmBytes() + writing.gm_bytes};
}

template <typename Tiling>
void AddLaunch(Plan& plan, const Problem& problem, const Platform& platform, const Tiling& tiling,
               int64_t chunks, const RowCost& job) {
  const int64_t jobs = tiling.chunks.groups * StripsPerRow(problem, tiling.chunks.batch) * chunks;
  plan.launches.push_back(LaunchOf(tiling, problem.dtype, CoresFor(jobs, platform)));
  plan.estimated_us += LaunchUs(
      platform, jobs, RampCycles(tiling.chunks.length) + Rounds(jobs, platform) * job.cycles,
      job.gm_bytes * Real(jobs));
}

// Returns false if the totals do not fit UB.
bool AddTotals(Plan& plan, Problem problem, const Platform& platform, SegmentChunks chunks) {
  problem.task.include_self = false;  // A total holds no old value.
  SegmentBuffers buffers = ListBuffers(chunks.length);
  const auto batch = FitBatch(problem, chunks.batch, StripsPerRow(problem, chunks.batch),
                              platform.ub_bytes - TotalBytes(buffers), Results::kTotals);
  if (!batch) return false;
  chunks.batch = *batch;
  buffers.writer = RowWriterBuffersFor(problem, *batch, Results::kTotals);
  const double run = Real(problem.update_count()) / Real(problem.target_length());
  AddLaunch(plan, problem, platform, SegmentTotalsTiling{problem.task, chunks, buffers},
            chunks.per_group - 1,
            ListCost(problem, *batch, chunks.length, std::min<double>(run / 2, chunks.length), 1));
  return true;
}

std::optional<Plan> PlanChunks(const Problem& problem, const Platform& platform,
                               const RowBatchLayout& batch, int64_t most_chunks) {
  const int64_t count = problem.update_count();
  const int64_t length = std::min(RoundUp(CeilDiv(count, most_chunks), kBlockWords), count);
  const int64_t per_group = CeilDiv(count, length);
  const int64_t groups = RowSets(problem, batch);
  if (groups > INT32_MAX / per_group) return std::nullopt;
  const int64_t totals = per_group == 1 ? 0 : per_group;
  const auto end =
      EndOfTotals(problem, batch, 2 * RoundUp(groups * totals, kBlockWords) * kWordBytes, totals);
  if (!end) return std::nullopt;
  const SegmentChunks chunks = {ToUint32(groups), ToUint32(per_group), ToUint32(length), batch};
  Plan plan = {{}, *end, 0};
  if (per_group > 1 && (TotalsObstacle(problem) || !AddTotals(plan, problem, platform, chunks)))
    return std::nullopt;
  SegmentBuffers buffers = ListBuffers(length);
  buffers.writer = RowWriterBuffersFor(problem, batch);
  const double targets = Real(problem.target_length()) / Real(per_group);
  // Where runs are longer than a chunk, most of their updates are in totals.
  const double hits = Real(length) * std::min(2 * targets, 1.0);
  RowCost job = ListCost(problem, batch, Real(length), hits, std::max(targets, 1.0));
  const double later = Real(std::min<int64_t>(per_group - 1, kTotalsPerList));
  if (per_group > 1) {
    job.cycles += ListCost(problem, batch, later, 1, 1).cycles;
    plan.one_index_extra_us = Rounds(groups * StripsPerRow(problem, batch), platform) *
                              Real(per_group) / later *
                              ListCost(problem, batch, later, later, 1).cycles / platform.clock_mhz;
  }
  AddLaunch(plan, problem, platform, SegmentRowsTiling{problem.task, chunks, buffers}, per_group,
            job);
  return plan;
}

// Tries the fewest chunks that fit, and then more, until every core has some.
void PlanStrips(std::optional<Plan>& best, const Problem& problem, const Platform& platform,
                const RowBatchLayout& batch, int64_t longest) {
  const int64_t count = problem.update_count();
  const int64_t strips = RowSets(problem, batch) * StripsPerRow(problem, batch);
  const int64_t most = FillRounds(CeilDiv(count, longest), strips, platform);
  for (int64_t chunks = CeilDiv(count, longest);; chunks = std::min(2 * chunks, most)) {
    if (auto plan = PlanChunks(problem, platform, batch, chunks))
      KeepBetter(best, std::move(*plan), problem, platform);
    if (chunks == most) return;
  }
}

// As many chunks of fewer updates are no longer.
Offer Refit(const SegmentRowsTiling& similar, const Problem& problem, const Platform& platform) {
  const SegmentChunks& chunks = similar.chunks;
  const auto batch = FitSimilarBatch(problem, similar.task, chunks.batch,
                                     platform.ub_bytes - TotalBytes(ListBuffers(chunks.length)));
  if (!batch) return {};
  return {PlanChunks(problem, platform, *batch, chunks.per_group)};
}

}  // namespace

Offer PlanSegments(const Problem& problem, const Platform& platform) {
  const ScatterTask& task = problem.task;
  if (!problem.ascending) return Offer::Decline("the indices are not known to ascend");
  if (!problem.reduction().combines() || !InfoOf(Kernel::kSegmentRows).Takes(problem.dtype) ||
      UnitChoices(problem).front() || task.scaled)
    return Offer::Decline("it only reduces floats and int32, on the vector unit");
  if (task.index_bytes != kWordBytes || (task.axis.indices != 1 && task.update_count != 1) ||
      problem.target_length() > kMaxWindowRows)
    return Offer::Decline("it needs contiguous int32 indices, for at most 2^30 rows");
  Offer offer = Offer::Decline(TotalsObstacle(problem).value_or(kDoesNotFitUb));
  int64_t longest = std::min(kLongestChunk, RoundUp(problem.update_count(), kBlockWords));
  while (TotalBytes(ListBuffers(longest)) > platform.ub_bytes / 3 && longest > kRepeatWords)
    longest = RoundUp(longest / 2, kBlockWords);
  const int64_t room = platform.ub_bytes - TotalBytes(ListBuffers(longest));
  for (const RowBatchLayout& batch : BatchChoices(problem, platform, false, room))
    PlanStrips(offer.plan, problem, platform, batch, longest);
  if (!offer.plan) return offer;
  const SegmentRowsTiling& similar = offer.plan->launches.back().tiling.segment_rows;
  offer.refit = [similar](const auto&... arguments) { return Refit(similar, arguments...); };
  return offer;
}

std::string DescribeWork(const SegmentTotalsTiling& /*tiling*/) {
  return "combines the runs that go on from an earlier chunk";
}

std::string DescribeWork(const SegmentRowsTiling& tiling) {
  return Concat(DescribeBatch(tiling.task, tiling.chunks.batch), ", from ", tiling.chunks.per_group,
                " chunks of ", tiling.chunks.length, " ascending indices");
}

}  // namespace ascend_scatter
