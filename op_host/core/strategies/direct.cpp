// Moves single elements, with the indices of a whole group of lanes loaded at once.
#include <algorithm>

#include "op_host/core/planner/planner.h"
#include "op_host/core/primitives/layout.h"
#include "op_host/core/primitives/slot_table.h"
#include "op_host/core/rows/hit_list.h"
#include "op_host/core/rows/strips.h"

namespace ascend_scatter {
namespace {

constexpr int64_t kMostSlots = 2048;

// Offsets into a group become sort keys and 32-bit payloads.
bool OffsetsFit(const Problem& problem, int64_t lanes) {
  const ScatterStrides lane = problem.inner().strides;
  const ScatterStrides& axis = problem.task.axis;
  return (lanes - 1) * lane.input + (problem.target_length() - 1) * axis.input < kMaxWindowRows &&
         (lanes - 1) * lane.updates + (problem.update_count() - 1) * axis.updates <= INT32_MAX;
}

// To the row writer each element is a row, even where lanes share their indices.
Problem WithoutRows(Problem problem) {
  for (ScatterDim& dim : problem.task.dims) dim.strides.indices = 1;
  return problem;
}

double EstimateUs(const Problem& problem, const DirectTiling& tiling, const LayoutPlan& indices,
                  const Platform& platform) {
  const double slots = Real(indices.slots);
  const double hits = Real(tiling.lanes_per_job * problem.update_count());
  const double targets = Real(tiling.lanes_per_job * problem.target_length());
  const RowCost writing = RowWriterCost(problem, tiling.batch, hits, targets);
  const double set_up = 2 * SlotTableCycles(indices) + RampCycles(slots);
  const double loading = indices.transfer.LoadCycles() + price::kLoadLatency;
  const double finding_targets = DecodeIndicesCycles(problem, slots) +
                                 MarkInWindowCycles(problem, slots, true) + OneInputCycles(slots) +
                                 TwoInputCycles(slots) + ReplaceMarkedCycles(slots);
  const double job = finding_targets + AppendCycles(slots, hits) +
                     GroupCycles(problem, hits, targets) + writing.cycles;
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
  DirectTiling tiling{};
  tiling.task = problem.task;
  tiling.indices = IndexChunkOf(*indices, count);
  tiling.lanes_per_job = ToUint32(lanes);
  tiling.job_count = problem.group_count(lanes);
  DirectBuffers& buffers = tiling.buffers;
  buffers.hits = HitListBuffersFor(indices->slots);
  buffers.indices = indices->buffer;
  buffers.target_offsets = buffers.lane_offsets = buffers.update_offsets =
      BufferOfWords(indices->slots);
  // For single int64 elements, the scalar unit is quicker.
  const Problem elements = WithoutRows(problem);
  const auto batch =
      FitBatch(elements, OnUnit(NarrowestBatch(elements), UnitChoices(problem).back()), 1,
               platform.ub_bytes - TotalBytes(buffers));
  if (!batch) return std::nullopt;
  tiling.batch =
      QuickestBatch(elements, *batch, Real(lanes * count), Real(lanes * problem.target_length()));
  buffers.writer = RowWriterBuffersFor(elements, tiling.batch);
  return Plan{{LaunchOf(tiling, problem.dtype, CoresFor(tiling.job_count, platform))},
              0,
              EstimateUs(elements, tiling, *indices, platform)};
}

// With the same number of groups.
Offer Refit(const DirectTiling& similar, const Problem& problem, const Platform& platform) {
  Offer offer;
  for (const Problem& turned : WithEachInnerAxis(problem)) {
    const int64_t groups = std::max<int64_t>(similar.job_count / turned.outer_count(), 1);
    KeepCheaper(offer.plan, PlanGroups(turned, platform, CeilDiv(turned.inner().extent, groups)));
  }
  return offer;
}

}  // namespace

Offer PlanDirect(const Problem& problem, const Platform& platform) {
  if (problem.task.split_rank != 0) return Offer::Decline(kNoSingleStride);
  if (HasRows(problem)) return Offer::Decline("the index names whole rows");
  Offer offer = Offer::Decline("a lane has too many updates, or spans too much memory");
  for (const Problem& turned : WithEachInnerAxis(problem)) {
    const int64_t outer = turned.outer_count();
    const int64_t inner = turned.inner().extent;
    // From the largest groups that fit, until each core has several.
    for (int64_t lanes = std::min(inner, kMostSlots / turned.update_count()); lanes > 0;
         lanes = lanes * 3 / 4) {
      const int64_t groups = CeilDiv(inner, lanes);
      const bool fills_cores = 4 * outer * groups > 3 * platform.vector_cores;
      lanes = CeilDiv(inner, fills_cores ? FillRounds(groups, outer, platform) : groups);
      if (KeepCheaper(offer.plan, PlanGroups(turned, platform, lanes)) &&
          turned.group_count(lanes) > 4 * platform.vector_cores)
        break;
    }
  }
  if (!offer.plan) return offer;
  offer.refit = [similar = offer.plan->launches.front().tiling.direct](const auto&... arguments) {
    return Refit(similar, arguments...);
  };
  return offer;
}

std::string DescribeWork(const DirectTiling& tiling) {
  return Concat("groups of ", tiling.lanes_per_job, " lanes");
}

}  // namespace ascend_scatter
