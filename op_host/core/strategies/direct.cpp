// One small transfer per update, with the indices of a whole group of lanes loaded at once.
#include <algorithm>

#include "op_host/core/planner/planner.h"
#include "op_host/core/primitives/layout.h"
#include "op_host/core/primitives/slot_table.h"
#include "op_host/core/rows/hit_list.h"
#include "op_host/core/rows/row_writer.h"

namespace ascend_scatter {
namespace {

constexpr int64_t kMostSlots = 2048;
constexpr int64_t kMostOwners = 6;
constexpr int kGroupCandidates = 12;

// Offsets into a group become sort keys and 32-bit payloads.
bool OffsetsFit(const Problem& problem, int64_t lanes) {
  const ScatterStrides lane = problem.inner().strides;
  const ScatterStrides& axis = problem.task.axis;
  return (lanes - 1) * lane.input + (problem.target_length() - 1) * axis.input < kMaxWindowRows &&
         (lanes - 1) * lane.updates + (problem.update_count() - 1) * axis.updates <= INT32_MAX;
}

double EstimateUs(const Problem& problem, const DirectTiling& tiling, const LayoutPlan& indices,
                  const Platform& platform) {
  const double slots = Real(indices.slots);
  const double mean = Real(tiling.lanes_per_job * problem.update_count()) / tiling.owners;
  const double elements = Real(tiling.lanes_per_job * problem.target_length()) / tiling.owners;
  const double hits =
      tiling.owners == 1 ? mean : BusiestOwnerHits(mean, elements, tiling.job_count);
  const RowCost writing = RowWriterCost(problem, tiling.batch, 1, hits, elements * hits / mean);
  const double set_up = 2 * SlotTableCycles(indices) + HitListSetUpCycles(tiling.owners, slots);
  const double loading = indices.transfer.LoadCycles() + price::kLoadLatency;
  const double finding_targets = DecodeIndicesCycles(problem, slots) + MarkInRangeCycles(slots) +
                                 OneInputCycles(slots) + TwoInputCycles(slots) +
                                 ReplaceMarkedCycles(slots);
  const double collecting =
      KeepOwnedCycles(tiling.owners, slots, hits) + AppendCycles(tiling.owners == 1 ? slots : hits);
  const double job = finding_targets + collecting + SortCycles(hits) + writing.cycles;
  const double cycles =
      std::max(set_up, loading) + job + (Rounds(tiling.job_count, platform) - 1) * (loading + job);
  return LaunchUs(platform, tiling.job_count, cycles,
                  (indices.transfer.GmBytes() + writing.gm_bytes) * Real(tiling.job_count));
}

std::optional<Plan> PlanGroups(const Problem& problem, const Platform& platform, int64_t lanes) {
  const ScatterDim inner = problem.inner();
  const int64_t count = problem.update_count();
  const auto indices =
      PlanIndexLayout(problem, {lanes, inner.extent, inner.strides.indices}, count);
  if (!indices || indices->slots > kMostSlots || !OffsetsFit(problem, lanes)) return std::nullopt;
  const int64_t groups = problem.outer_count() * CeilDiv(inner.extent, lanes);
  const int64_t pitch = kBlockBytes / problem.element_bytes();
  DirectTiling tiling{};
  tiling.task = problem.task;
  tiling.indices = IndexChunkOf(*indices, count);
  tiling.lanes_per_job = ToUint32(lanes);
  tiling.owners = ToUint32(std::clamp<int64_t>(platform.vector_cores / groups, 1, lanes * count));
  tiling.job_count = groups * tiling.owners;
  tiling.batch = RowBatchLayoutOf(problem, pitch, kMaxBatchRows);
  DirectBuffers& buffers = tiling.buffers;
  buffers.hits = HitListBuffersFor(tiling.owners, indices->slots, indices->slots);
  buffers.indices = indices->buffer;
  buffers.target_offsets = buffers.lane_offsets = buffers.update_offsets =
      BufferOfWords(indices->slots);
  buffers.writer = RowWriterBuffersFor(problem, pitch, kMaxBatchRows);
  if (TotalBytes(buffers) > platform.ub_bytes) return std::nullopt;
  return Plan{{LaunchOf(tiling, problem.dtype, CoresFor(tiling.job_count, platform))},
              0,
              EstimateUs(problem, tiling, *indices, platform),
              OneOwnerUs(problem, platform, tiling.batch, 1, tiling.owners,
                         CeilDiv(lanes, tiling.owners) * count)};
}

}  // namespace

Offer PlanDirect(const Problem& problem, const Platform& platform) {
  if (problem.task.split_rank != 0) return Offer::Decline(kNoSingleStride);
  if (HasRows(problem)) return Offer::Decline("the index names whole rows");
  Offer offer = Offer::Decline("a lane has too many updates, or spans too much memory");
  for (const Problem& turned : WithEachInnerAxis(problem)) {
    const int64_t outer = turned.outer_count();
    const int64_t inner = turned.inner().extent;
    // With a few more lanes than cores, larger groups with several owners each are the most even.
    int64_t lanes = std::min({inner, kMostSlots / turned.update_count(),
                              CeilDiv(outer * inner * kMostOwners, platform.vector_cores)});
    for (int found = 0; lanes > 0 && found < kGroupCandidates; lanes = lanes * 4 / 5) {
      const int64_t groups = CeilDiv(inner, lanes);
      lanes = CeilDiv(inner, 2 * outer * groups > platform.vector_cores
                                 ? FillRounds(groups, outer, platform)
                                 : groups);
      found += KeepCheaper(offer.plan, PlanGroups(turned, platform, lanes)) ? 1 : 0;
    }
  }
  return offer;
}

std::string DescribeWork(const DirectTiling& tiling) {
  return Concat("groups of ", tiling.lanes_per_job, " lanes, dealt to ", tiling.owners, " owners");
}

}  // namespace ascend_scatter
