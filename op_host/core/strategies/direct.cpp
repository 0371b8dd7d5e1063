// Moves single elements, with the indices of a whole group of lanes loaded at once.
#include <algorithm>

#include "op_host/core/rows/hit_list.h"
#include "op_host/core/rows/strips.h"
#include "op_host/core/tiles/pipeline.h"

namespace ascend_scatter {
namespace {

enum DirectChoice : uint8_t { kAxis, kGroups };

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

double EstimateUs(const Problem& problem, const DirectTiling& tiling, const LayoutPlan& indices) {
  const Costs& costs = problem.costs();
  const double slots = Real(indices.slots);
  const double hits = Real(tiling.lanes_per_job * problem.update_count());
  const double targets = Real(tiling.lanes_per_job * problem.target_length());
  const RowCost writing = RowWriterCost(problem, tiling.batch, hits, targets);
  const double set_up = 2 * SlotTableCycles(costs, indices) + costs.Ramp(slots);
  const double loading = indices.transfer.LoadCycles(costs) + costs.load_latency;
  const double finding_targets = DecodeIndicesCycles(problem, slots) +
                                 MarkInWindowCycles(problem, slots, true) + costs.OneInput(slots) +
                                 costs.TwoInputs(slots) + costs.ReplaceMarked(slots);
  const double job = finding_targets + AppendCycles(problem, slots, hits) +
                     SortIntoRunsCycles(problem, hits, targets) + writing.cycles;
  const double cycles = std::max(set_up, loading) + job +
                        (problem.platform().Rounds(tiling.job_count) - 1) * (loading + job);
  return problem.platform().LaunchUs(
      tiling.job_count, cycles,
      (indices.transfer.GmBytes(costs) + writing.gm_bytes) * Real(tiling.job_count));
}

Obstacle ObstacleTo(const Problem& problem) {
  return HasRows(problem) ? "the index names whole rows" : GridObstacle(problem);
}

Ladders Candidates(const Problem& problem) {
  Ladders ladders;
  const int64_t most_lanes = kMostSlots / problem.update_count();
  for (int64_t axis = 0; most_lanes > 0 && axis < problem.inner_axis_choices(); ++axis) {
    const Problem turned = WithInnerAxis(problem, axis);
    const int64_t extent = turned.inner().extent;
    int64_t lanes = most_lanes;
    ShrinkToFit(most_lanes, [&](int64_t some) { return OffsetsFit(turned, lanes = some); });
    AddLadder(ladders, {axis}, kGroups,
              PieceCounts(turned, CeilDiv(extent, lanes), extent, turned.outer_count()));
  }
  return ladders;
}

std::optional<Plan> Build(const Problem& unturned, const Choice& choice) {
  const Problem problem = WithInnerAxis(unturned, choice[kAxis]);
  const ScatterDim inner = problem.inner();
  const int64_t lanes = CeilDiv(inner.extent, choice[kGroups]);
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
  buffers.hits = HitListBuffersFor(problem, indices->slots);
  buffers.indices = indices->buffer;
  buffers.target_offsets = buffers.lane_offsets = buffers.update_offsets =
      BufferOfWords(indices->slots);
  // For single int64 elements, the scalar unit is quicker.
  const Problem elements = WithoutRows(problem);
  const auto batch =
      FitBatch(elements, OnUnit(NarrowestBatch(elements), UnitChoices(problem).back()), 1,
               problem.platform().ub_bytes - TotalBytes(buffers));
  if (!batch) return std::nullopt;
  tiling.batch = ShortenBatch(elements, *batch, Real(lanes * count));
  buffers.writer = RowWriterBuffersFor(elements, tiling.batch);
  return Plan{
      {LaunchOf(tiling, problem, tiling.job_count)}, 0, {EstimateUs(elements, tiling, *indices)}};
}

}  // namespace

const Strategy kDirectStrategy = {ObstacleTo, Candidates, Build, "axis groups",
                                  "a lane has too many updates, or spans too much memory"};

std::string DescribeWork(const DirectTiling& tiling) {
  return Concat("groups of ", tiling.lanes_per_job, " lanes");
}

}  // namespace ascend_scatter
