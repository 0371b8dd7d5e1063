#include <algorithm>

#include "op_host/cann/hooks.h"
#include "op_host/cann/prototype.h"
#include "op_host/core/call/check.h"
#include "op_host/core/planner/plan_cache.h"
#include "op_kernel/contract/phases.h"
#include "tiling/platform/platform_ascendc.h"

namespace ascend_scatter::cann {
namespace {

using platform_ascendc::PlatformAscendC;

// The entry point, scatter_elements_v2_custom.cpp, explains the keys.
constexpr uint64_t kIdleKey = 0;
// All blocks of a launch then start together. Otherwise two streams could each hold some cores, and
// wait at a barrier for the others.
constexpr uint32_t kBatchMode = 1;

// The binary for bool takes uint8 as its own type.
uint64_t KeyOf(const ScatterLaunch& last, DType declared) {
  const DType own_type = declared == DType::kBool ? DType::kUInt8 : declared;
  return 10 * uint64_t{InfoOf(last.kernel).number} + (last.dtype == own_type ? 0 : 1);
}

// CANN gives all of A2 and A3 one name, and reports no clock, which only ranks plans anyway. Its
// core count obeys any limit that the caller has set.
Platform PlatformOf(const PlatformAscendC& chip) {
  if (chip.GetSocVersion() != platform_ascendc::SocVersion::ASCEND910B) {
    Refuse(ErrorKind::kValue, "only Atlas A2 and A3 are supported, but the chip is SocVersion ",
           static_cast<int>(chip.GetSocVersion()));
  }
  Platform platform = FindChip("Ascend910B2");
  platform.vector_cores = chip.GetCoreNumAiv();
  if (platform.vector_cores == 0) RefuseAbsent("vector cores");
  platform.joins_launches = true;
  platform.disabled_strategies = DisabledStrategies();
  platform.absent_kernels = ASCEND_SCATTER_ABSENT_KERNELS;
  for (const KernelInfo& kernel : kKernels) {
    if (!kernel.in_package) platform.absent_kernels |= kernel.bit();
  }
  return platform;
}

// A graph's tensors are dense, and aclnn copies any view that is not.
TensorInfo DenseInput(const gert::TilingContext& context, size_t position) {
  TensorInfo tensor =
      TensorOf(Required(context.GetInputDesc(position), "input description"),
               Required(context.GetInputShape(position), "input shape").GetStorageShape());
  for (const int64_t extent : tensor.shape) {
    if (extent < 0) RefuseAbsent("extent for an axis");
  }
  tensor.strides = ContiguousStrides(tensor.shape);
  return tensor;
}

struct PackageLaunch {
  uint64_t key = kIdleKey;
  uint32_t cores = 1;
  size_t workspace_bytes = 0;
  ScatterPhases phases = {};
};

PackageLaunch Joined(const Plan& plan, DType declared, const PlatformAscendC& chip) {
  PackageLaunch joined = {KeyOf(plan.launches.back(), declared)};
  for (const ScatterLaunch& launch : plan.launches) {
    ScatterPhase& phase = &launch == &plan.launches.back()          ? joined.phases.last
                          : launch.kernel == Kernel::kBucketRegroup ? joined.phases.regroup
                                                                    : joined.phases.sort;
    phase = {launch.most_cores, launch.tiling};
    joined.cores = std::max(joined.cores, launch.cores);
  }
  // CANN keeps the start of a workspace for itself.
  if (plan.workspace_bytes != 0)
    joined.workspace_bytes =
        chip.GetLibApiWorkSpaceSize() + static_cast<size_t>(plan.workspace_bytes);
  return joined;
}

void SetLaunch(gert::TilingContext& context, const PackageLaunch& launch) {
  Required(context.GetTilingData<ScatterPhases>(), "room for the tiling") = launch.phases;
  Required(context.GetWorkspaceSizes(1), "room for a workspace size") = launch.workspace_bytes;
  const bool has_barriers = launch.phases.sort.cores != 0;
  if (context.SetTilingKey(launch.key) != ge::GRAPH_SUCCESS ||
      context.SetBlockDim(launch.cores) != ge::GRAPH_SUCCESS ||
      (has_barriers && context.SetScheduleMode(kBatchMode) != ge::GRAPH_SUCCESS)) {
    RefuseAbsent("room for the launch");
  }
}

}  // namespace

void Tile(gert::TilingContext& context) {
  const PlatformAscendC chip(&Required(context.GetPlatformInfo(), "platform"));
  const Platform platform = PlatformOf(chip);
  Call call = CallOf(DenseInput(context, kVar), DenseInput(context, kIndices),
                     DenseInput(context, kUpdates), Required(context.GetAttrs(), "attributes"));
  // There are several levels, and a context that lacks the setting answers INT32_MAX.
  call.deterministic = context.GetDeterministic() != 0;
  const CheckedCall checked = Check(call);
  RefuseIndicesOfEmptyAxis(call, checked);
  const std::optional<Problem> problem = MakeProblem(call, checked, platform);
  if (!problem) return SetLaunch(context, {});
  thread_local PlanCache cache;
  SetLaunch(context, Joined(*cache.PlanFor(*problem), checked.dtype.id, chip));
}

}  // namespace ascend_scatter::cann
