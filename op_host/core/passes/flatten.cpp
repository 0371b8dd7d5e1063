#include "op_host/core/passes/flatten.h"

#include <algorithm>

namespace ascend_scatter {

Plan PlanFlatten(const Tuples& tuples, int64_t count, const Platform& platform) {
  constexpr int64_t kMostRepeats = 16;
  const Costs& costs = platform.tuning.costs;
  const auto cycles_for = [&](int64_t some) { return FlattenCycles(costs, tuples, Real(some)); };
  const int64_t share = CeilDiv(count, platform.CoresWorthUsing(cycles_for(count)));
  int64_t chunk = 0;
  ShrinkToFit(std::min(CeilDiv(share, kRepeatWords), kMostRepeats), [&](int64_t repeats) {
    chunk = repeats * kRepeatWords;
    return TotalBytes(FlattenBuffersFor(tuples, chunk)) <= platform.ub_bytes;
  });
  FlattenTiling tiling = {{},
                          count,
                          tuples.index_bytes,
                          tuples.depth,
                          tuples.wraps,
                          tuples.traps,
                          FlattenBuffersFor(tuples, chunk)};
  SetExtents(tiling.axes, tuples);

  const int64_t chunks = CeilDiv(count, chunk);
  const Transfer in = TuplesTransfer(tuples, Real(chunk));
  const Transfer out = {1, 1, Real(chunk * kWordBytes)};
  const double cycles = costs.Ramp(Real(chunk)) + in.LoadCycles(costs) + costs.load_latency +
                        platform.Rounds(chunks) * cycles_for(chunk) + out.StoreCycles(costs) +
                        costs.store_latency;
  const double gm_bytes = Real(chunks) * (in.GmBytes(costs) + out.GmBytes(costs));
  return {{LaunchOf(tiling, DType::kInt32, platform, chunks)},
          0,
          {platform.LaunchUs(chunks, cycles, gm_bytes)}};
}

void FlattenFirst(Plan& plan, const Problem& problem) {
  const ScatterPlace rows = AddToWorkspace(plan, problem.update_count() * kWordBytes);
  for (ScatterLaunch& launch : plan.launches) launch.places.indices = rows;
  const Plan flattening = PlanFlatten(problem.tuples, problem.update_count(), problem.platform());
  ScatterLaunch& first = *plan.launches.insert(plan.launches.begin(), flattening.launches.front());
  first.places.input = rows;
  first.places.workspace.bytes = 0;
  plan.estimate.even_us += flattening.estimate.even_us;
}

std::string DescribeWork(const FlattenTiling& tiling) {
  return Concat("flattens ", tiling.tuple_count, " tuples in chunks of ",
                tiling.buffers.ramp.blocks * kBlockWords);
}

}  // namespace ascend_scatter
