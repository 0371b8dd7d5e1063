#include "op_host/cann/hooks.h"
#include "op_host/cann/prototype.h"
#include "op_host/core/call/check.h"
#include "op_host/core/planner/planner.h"
#include "op_kernel/contract/registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace ascend_scatter::cann {
namespace {

using platform_ascendc::PlatformAscendC;

struct TilingKeys {
  uint64_t own_type;
  uint64_t as_integer;
};

#define ASCEND_SCATTER_ROW(id, name, Tiling, types, in_package, number) \
  TilingKeys{ASCEND_SCATTER_OWN_TYPE_KEY(number), ASCEND_SCATTER_AS_INTEGER_KEY(number)},
constexpr std::array kTilingKeys = {ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_ROW)};
#undef ASCEND_SCATTER_ROW

// The binary for bool takes uint8 as its own type.
uint64_t KeyOf(const ScatterLaunch& launch, DType declared) {
  const TilingKeys& keys = kTilingKeys[static_cast<size_t>(launch.kernel)];
  const DType own_type = declared == DType::kBool ? DType::kUInt8 : declared;
  return launch.dtype == own_type ? keys.own_type : keys.as_integer;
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

void SetLaunch(gert::TilingContext& context, uint64_t key, const ScatterLaunch& launch) {
  Required(context.GetTilingData<ScatterTiling>(), "room for the tiling") = launch.tiling;
  Required(context.GetWorkspaceSizes(1), "room for a workspace size") = 0;
  if (context.SetTilingKey(key) != ge::GRAPH_SUCCESS ||
      context.SetBlockDim(launch.cores) != ge::GRAPH_SUCCESS) {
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
  if (!problem) return SetLaunch(context, ASCEND_SCATTER_IDLE_KEY, {{}, {}, 1, 0, {}});

  const Plan plan = RequirePlan(BestPlan(*problem, Target::kCannPackage));
  const ScatterLaunch& launch = plan.launches.front();
  SetLaunch(context, KeyOf(launch, checked.dtype.id), launch);
}

}  // namespace ascend_scatter::cann
