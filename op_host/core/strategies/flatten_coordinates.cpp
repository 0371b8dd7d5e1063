#include "op_host/core/strategies/flatten_coordinates.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "op_host/core/primitives/ramp.h"
#include "op_host/core/primitives/transfer.h"
#include "op_host/core/primitives/tuples.h"

namespace ascend_scatter {
namespace {

constexpr int64_t kMostTuplesPerChunk = 1024;

FlattenBuffers BuffersFor(const Tuples& tuples, int64_t count) {
  return {Doubled(BufferOfBytes(count * tuples.depth * tuples.index_bytes)),
          Doubled(BufferOfWords(count)),
          BufferOfWords(tuples.index_bytes == kWordBytes ? 0 : count * tuples.depth),
          BufferOfWords(count), ScratchBuffersFor(count)};
}

void SetExtents(ScatterDim* axes, const Tuples& tuples) {
  for (uint32_t axis = 0; axis < tuples.depth; ++axis) axes[axis].extent = tuples.extents[axis];
}

double EstimateUs(const Tuples& tuples, double count, int64_t chunks, const Platform& platform) {
  const Transfer in = {1, 1, count * tuples.depth * tuples.index_bytes};
  const Transfer out = {1, 1, count * kWordBytes};
  const double cycles = RampCycles(count) + in.LoadCycles() + price::kLoadLatency +
                        Rounds(chunks, platform) * FlattenCycles(tuples, count) +
                        out.StoreCycles() + price::kStoreLatency;
  return LaunchUs(platform, chunks, cycles, Real(chunks) * (in.GmBytes() + out.GmBytes()));
}

Plan PlanChunks(const Tuples& tuples, int64_t count, int64_t chunk, const Platform& platform) {
  const int64_t chunks = CeilDiv(count, chunk);
  FlattenTiling tiling = {{},           count,        tuples.index_bytes,       tuples.depth,
                          tuples.wraps, tuples.traps, BuffersFor(tuples, chunk)};
  SetExtents(tiling.axes, tuples);
  return {{LaunchOf(tiling, DType::kInt32, CoresFor(chunks, platform))},
          0,
          EstimateUs(tuples, Real(chunk), chunks, platform)};
}

void FlattenFirst(Plan& plan, const Tuples& tuples, int64_t count, const Platform& platform) {
  const ScatterPlace rows = AddToWorkspace(plan, count * kWordBytes);
  for (ScatterLaunch& launch : plan.launches) launch.places.indices = rows;
  const Plan flattening = PlanFlatten(tuples, count, platform);
  ScatterLaunch& first = *plan.launches.insert(plan.launches.begin(), flattening.launches.front());
  first.places.input = rows;
  first.places.workspace.bytes = 0;
  plan.estimated_us += flattening.estimated_us;
}

// For a plan of `rows`, in which every core then flattens all the tuples. It may no longer fit UB.
Plan FlattenInside(Plan plan, const Tuples& tuples, const Platform& platform) {
  ScatterLaunch& launch = plan.launches.front();
  RowsTiling tiling = launch.tiling.rows;
  ScatterTask& task = tiling.task;
  task.axis.indices = tiling.coordinates = tuples.depth;
  task.index_bytes = tuples.index_bytes;
  task.wraps = tuples.wraps;
  task.traps = tuples.traps;
  SetExtents(std::end(task.dims) - tuples.depth, tuples);
  const int64_t chunks = CeilDiv(task.update_count, tiling.indices.length);
  const FlattenBuffers sizes = BuffersFor(tuples, tiling.indices.slots);
  tiling.buffers.indices = {sizes.tuples.first, chunks == 1 ? UbBuffer{} : sizes.tuples.second};
  tiling.buffers.decoded_indices = sizes.rows.first;
  tiling.buffers.int32_tuples = sizes.int32_tuples;
  launch = LaunchOf(tiling, launch.dtype, launch.cores);
  const double count = tiling.indices.length;
  const double more_bytes = count * (tuples.depth * tuples.index_bytes - kWordBytes);
  const double scans = Rounds(tiling.job_count, platform) *
                       Real(CeilDiv(task.target_length, tiling.first_window_rows));
  plan.estimated_us +=
      scans *
      (Real(chunks) * FlattenCycles(tuples, count) + Transfer{1, 1, more_bytes}.LoadCycles()) /
      platform.clock_mhz;
  return plan;
}

// If the tuples do not fit beside the plan's buffers, `rows` is asked again with less UB.
std::optional<Plan> WithoutOwnLaunch(const Plan& plan, const Problem& problem, const Tuples& tuples,
                                     const Platform& platform) {
  const ScatterTask& task = problem.task;
  if (uint32_t{task.lane_rank} + task.split_rank + tuples.depth > std::size(task.dims))
    return std::nullopt;
  const auto ub_of = [](const Plan& one) { return int64_t{one.launches.front().ub_bytes}; };
  Plan inside = FlattenInside(plan, tuples, platform);
  if (ub_of(inside) <= platform.ub_bytes) return inside;
  Platform smaller = platform;
  smaller.ub_bytes -=
      ToUint32(std::min<int64_t>(ub_of(inside) - ub_of(plan), platform.ub_bytes / 2));
  const Offer offer = PlanRows(problem, smaller);
  if (!offer.plan) return std::nullopt;
  inside = FlattenInside(*offer.plan, tuples, platform);
  if (ub_of(inside) > platform.ub_bytes) return std::nullopt;
  return inside;
}

}  // namespace

// Longer chunks take fewer cores, which makes a small launch quicker.
Plan PlanFlatten(const Tuples& tuples, int64_t count, const Platform& platform) {
  Plan best = PlanChunks(tuples, count, kRepeatWords, platform);
  for (int64_t chunk = 2 * kRepeatWords; chunk <= kMostTuplesPerChunk; chunk *= 2) {
    Plan plan = PlanChunks(tuples, count, chunk, platform);
    if (plan.launches.front().ub_bytes <= platform.ub_bytes && IsBetter(plan, best))
      best = std::move(plan);
  }
  return best;
}

Offer PlanWithTuples(const Planner& planner, Problem problem, const Platform& platform) {
  const Tuples tuples = std::exchange(problem.tuples, {});
  Offer offer = planner(problem, platform);
  if (!offer.plan) return offer;
  std::optional<Plan> inside;
  if (offer.plan->launches.front().kernel == Kernel::kRows)
    inside = WithoutOwnLaunch(*offer.plan, problem, tuples, platform);
  FlattenFirst(*offer.plan, tuples, problem.update_count(), platform);
  KeepCheaper(offer.plan, std::move(inside));
  return offer;
}

std::string DescribeWork(const FlattenTiling& tiling) {
  return Concat("flattens ", tiling.tuple_count, " tuples in chunks of ",
                tiling.buffers.ramp.blocks * kBlockWords);
}

}  // namespace ascend_scatter
