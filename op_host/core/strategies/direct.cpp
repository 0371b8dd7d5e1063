// One small transfer an update, with the indices of a whole group of lanes taken at once.
#include <algorithm>

#include "op_host/core/estimate.h"
#include "op_host/core/integers.h"
#include "op_host/core/row_moves.h"
#include "op_host/core/strategies/strategies.h"
#include "op_host/core/tiles.h"

namespace ascend_scatter {
namespace {

constexpr int64_t kMostSlots = 2048;
constexpr int64_t kMostOwners = 6;

// Offsets into a group become sort keys and 32-bit payloads.
bool OffsetsFit(const ScatterTask& task, int64_t lanes) {
  const ScatterStrides& lane = task.inner.strides;
  const ScatterStrides& axis = task.axis.strides;
  return (lanes - 1) * lane.input + (task.target_length - 1) * axis.input < kMaxWindowRows &&
         (lanes - 1) * lane.updates + (task.axis.extent - 1) * axis.updates <= INT32_MAX;
}

std::optional<Plan> PlanGroups(const ScatterTask& task, const Platform& platform, ScatterRows rows,
                               int64_t lanes) {
  const int64_t count = task.axis.extent;
  const auto indices = PlanIndexPanel({lanes, task.inner.extent, task.inner.strides.indices},
                                      {count, count, task.axis.strides.indices}, task.index_bytes);
  if (!indices || indices->slots > kMostSlots || !OffsetsFit(task, lanes)) return std::nullopt;
  rows.group_lanes = Narrow(lanes);
  rows.strip_length = 1;
  rows.chunk_length = Narrow(count);
  rows.strips = CeilDiv(task.inner.extent, lanes);
  const int64_t groups = OuterCount(task) * rows.strips;
  rows.owners = Narrow(std::clamp<int64_t>(platform.vector_cores / groups, 1, lanes * count));
  rows.unit_count = groups * rows.owners;
  const int64_t ub_bytes =
      SizeHitList(rows, *indices, indices->slots) + indices->panel.bytes + 3 * indices->slots * 4 +
      SizeRowWriter(rows, task, kBlockBytes / ElementBytes(task), kMaxStagedRows);
  if (ub_bytes > platform.ub_bytes) return std::nullopt;

  const double slots = Real(indices->slots);
  const double mean = Real(lanes * count) / rows.owners;
  const double elements = Real(lanes * task.target_length) / rows.owners;
  const double hits = rows.owners == 1 ? mean : BusiestOwnerHits(mean, elements, rows.unit_count);
  const RowMoves moves =
      PriceRowMoves(rows, task, hits, DistinctRows(hits, elements * hits / mean));
  const double set_up = (rows.owners > 1 ? 3 : 2) * RampCycles(slots) + VectorCycles(12, 16, slots);
  const double loading = indices->transfer.LoadCycles() + kLoadLatencyCycles;
  const double unit = VectorCycles(8, 10, slots) +
                      CollectCycles(rows, slots, rows.owners == 1 ? slots : hits) + moves.cycles;
  const double rounds = Real(CeilDiv(rows.unit_count, platform.vector_cores));
  const double cycles = std::max(set_up, loading) + unit + (rounds - 1) * (loading + unit);
  const double bytes = (indices->transfer.GmBytes() + moves.gm_bytes) * Real(rows.unit_count);
  return RowPlan(task, rows, platform, ub_bytes, EstimateUs(platform, cycles, bytes));
}

}  // namespace

Offer PlanDirect(const Problem& problem, const Platform& platform) {
  if (problem.task.axis_part_count != 0) return Offer::Decline(kNoSingleStride);
  if (FindRowAxis(problem)) return Offer::Decline("the index names whole rows");
  Offer offer = Offer::Decline("a lane has too many updates, or spans too much memory");
  ScatterRows rows{};
  rows.uniform_updates = HasUniformUpdates(problem);
  for (const ScatterTask& task : TileTasks(problem)) {
    const int64_t outer = OuterCount(task);
    // A few more lanes than cores share out best in larger groups with several owners each.
    int64_t lanes =
        std::min({task.inner.extent, kMostSlots / task.axis.extent,
                  CeilDiv(outer * task.inner.extent * kMostOwners, platform.vector_cores)});
    for (int found = 0; lanes > 0 && found < 2 * kTileCandidates; lanes = lanes * 4 / 5) {
      const int64_t groups = CeilDiv(task.inner.extent, lanes);
      lanes = CeilDiv(task.inner.extent, 2 * outer * groups > platform.vector_cores
                                             ? FillRounds(groups, outer, platform)
                                             : groups);
      found += offer.Consider(PlanGroups(task, platform, rows, lanes)) ? 1 : 0;
    }
  }
  return offer;
}

}  // namespace ascend_scatter
