#include "python/csrc/cpu_backend.h"

#include "op_host/core/coordinates.h"
#include "op_host/core/index_scan.h"
#include "op_host/core/planner.h"
#include "python/csrc/simulated_kernels.h"

namespace ascend_scatter {
namespace {

sim::Region RegionOf(const char* name, const TensorInfo& tensor, uint32_t element_bytes,
                     bool writable) {
  return {name, tensor.address, SpanBytes(tensor, element_bytes), writable};
}

uint8_t* DataOf(const TensorInfo& tensor) { return reinterpret_cast<uint8_t*>(tensor.address); }

}  // namespace

std::optional<LaunchRecord> ScatterOnCpu(const Simulator& simulator, const Call& call,
                                         const CheckedCall& checked) {
  if (checked.raises_on_bad_index) ScanIndices(call.indices, LimitsOf(checked), call.names);
  const std::optional<Problem> problem = MakeProblem(call, checked);
  if (!problem) return std::nullopt;
  const Plan plan = MakePlan(*problem, simulator.platform, simulator.strategy);

  // Capping UB at the plan's own figure keeps that figure honest.
  sim::LaunchConfig config = {plan.cores,
                              plan.ub_bytes,
                              simulator.checks,
                              {RegionOf("input", call.input, checked.dtype.bytes, true),
                               RegionOf("indices", call.indices, checked.index_bytes, false)}};
  if (call.updates) {
    config.regions.push_back(RegionOf("updates", *call.updates, checked.dtype.bytes, false));
  }
  const sim::LaunchStats stats =
      SimulateScatter(config, DataOf(call.input), DataOf(call.indices),
                      call.updates ? DataOf(*call.updates) : nullptr, plan.tiling);
  return LaunchRecord{std::string(NameOf(plan.tiling.strategy)), plan.cores, stats.gm_bytes};
}

std::optional<LaunchRecord> FlattenOnCpu(const Simulator& simulator, const Call& call,
                                         const CheckedCall& checked, const TensorInfo& rows) {
  if (checked.raises_on_bad_index) ScanIndices(call.indices, CoordinateLimits(call), call.names);
  const std::optional<FlattenPlan> plan = PlanFlatten(call, checked, simulator.platform);
  if (!plan) return std::nullopt;
  const sim::LaunchConfig config = {plan->cores,
                                    simulator.platform.ub_bytes,
                                    simulator.checks,
                                    {RegionOf("indices", call.indices, checked.index_bytes, false),
                                     RegionOf("rows", rows, sizeof(int32_t), true)}};
  const sim::LaunchStats stats =
      SimulateFlatten(config, DataOf(call.indices), DataOf(rows), plan->tiling);
  return LaunchRecord{"flatten_coordinates", plan->cores, stats.gm_bytes};
}

}  // namespace ascend_scatter
