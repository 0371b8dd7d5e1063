#include "python/csrc/cpu_backend.h"

#include <algorithm>
#include <utility>

#include "op_host/core/coordinates.h"
#include "op_host/core/index_scan.h"
#include "op_host/core/integers.h"
#include "op_host/core/planner.h"
#include "python/csrc/simulated_kernels.h"

namespace ascend_scatter {
namespace {

// Aligned as the device's allocator would have it, and no more zeroed.
struct alignas(512) WorkspacePage {
  std::array<uint8_t, 512> bytes;

  WorkspacePage() { bytes.fill(0x5B); }
};

sim::Region RegionOf(const char* name, const TensorInfo& tensor, uint32_t element_bytes,
                     bool writable) {
  return {name, tensor.address, SpanBytes(tensor, element_bytes), writable};
}

uint8_t* DataOf(const TensorInfo& tensor) { return reinterpret_cast<uint8_t*>(tensor.address); }

// Thousands of calls an element: far more than any strategy makes, on the worst of data.
uint64_t MaxCalls(const Call& call) {
  double elements = 0;
  for (const TensorInfo* tensor : {&call.input, &call.indices}) {
    double count = 1;
    for (const int64_t extent : tensor->shape) count *= static_cast<double>(extent);
    elements += count;
  }
  return static_cast<uint64_t>(std::min(0x1p24 + 0x1p12 * elements, 0x1p63));
}

sim::LaunchConfig ConfigFor(const Simulator& simulator, const Call& call, uint32_t cores,
                            uint32_t ub_bytes, std::vector<sim::Region> regions) {
  return {cores,
          ub_bytes,
          simulator.platform.clock_mhz,
          simulator.checks,
          std::move(regions),
          simulator.traces,
          MaxCalls(call),
          simulator.prices};
}

}  // namespace

std::vector<LaunchRecord> ScatterOnCpu(const Simulator& simulator, const Call& call,
                                       const CheckedCall& checked) {
  if (checked.raises_on_bad_index) ScanIndices(call.indices, LimitsOf(checked), call.names);
  const std::optional<Problem> problem = MakeProblem(call, checked);
  if (!problem) return {};
  const Plan plan = MakePlan(*problem, simulator.platform, simulator.strategy);

  std::vector<WorkspacePage> workspace(
      static_cast<size_t>(CeilDiv(plan.workspace_bytes, sizeof(WorkspacePage))));
  std::vector<uint8_t> workspace_poison =
      sim::AllPoisoned(simulator.checks ? static_cast<size_t>(plan.workspace_bytes) : 0);
  const ScatterAddresses at = {DataOf(call.input), DataOf(call.indices),
                               call.updates ? DataOf(*call.updates) : nullptr,
                               reinterpret_cast<uint8_t*>(workspace.data())};
  std::vector<sim::Region> regions = {
      RegionOf("input", call.input, checked.dtype.bytes, true),
      RegionOf("indices", call.indices, checked.index_bytes, false),
      {"the workspace", reinterpret_cast<uintptr_t>(at.workspace),
       static_cast<uint64_t>(plan.workspace_bytes), true, workspace_poison.data()}};
  if (call.updates) {
    regions.push_back(RegionOf("updates", *call.updates, checked.dtype.bytes, false));
  }
  std::vector<LaunchRecord> records;
  for (const KernelLaunch& launch : plan.launches) {
    // Capping UB at the plan's own figure keeps that figure honest.
    const sim::LaunchConfig config =
        ConfigFor(simulator, call, launch.cores, launch.ub_bytes, regions);
    records.push_back({std::string(NameOf(launch.tiling.strategy)), launch.cores,
                       SimulateScatter(config, at, launch.tiling)});
  }
  return records;
}

std::vector<LaunchRecord> FlattenOnCpu(const Simulator& simulator, const Call& call,
                                       const CheckedCall& checked, const TensorInfo& rows) {
  if (checked.raises_on_bad_index)
    ScanIndices(call.indices, CoordinateLimits(call, checked), call.names);
  const std::optional<FlattenPlan> plan = PlanFlatten(call, checked, simulator.platform);
  if (!plan) return {};
  const sim::LaunchConfig config =
      ConfigFor(simulator, call, plan->cores, simulator.platform.ub_bytes,
                {RegionOf("indices", call.indices, checked.index_bytes, false),
                 RegionOf("rows", rows, sizeof(int32_t), true)});
  return {{"flatten_coordinates", plan->cores,
           SimulateFlatten(config, DataOf(call.indices), DataOf(rows), plan->tiling)}};
}

}  // namespace ascend_scatter
