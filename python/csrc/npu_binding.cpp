// The operators' PrivateUse1 kernels. Their schemas are defined in Python.
#include <ATen/ATen.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <acl/acl.h>
#include <c10/core/DeviceGuard.h>
#include <torch/library.h>
#include <torch_npu/csrc/core/npu/NPUFormat.h>
#include <torch_npu/csrc/core/npu/NPUGraphsUtils.h>
#include <torch_npu/csrc/core/npu/NPUStream.h>
#include <torch_npu/csrc/framework/OpCommand.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "op_host/core/check.h"
#include "op_host/core/coordinates.h"
#include "op_host/core/index_scan.h"
#include "op_host/core/overlap.h"
#include "op_host/core/planner.h"
#include "op_kernel/launch.h"
#include "python/csrc/launch_check.h"
#include "python/csrc/plan_cache.h"

namespace ascend_scatter {
namespace {

using OptionalScalar = std::optional<at::Scalar>;

// For the self-test, which takes every strategy through the device.
thread_local std::optional<Strategy> forced_strategy;

[[noreturn]] void RaiseInTorch(const ArgumentError& error) {
  TORCH_CHECK_TYPE(error.kind() != ErrorKind::kType, error.what());
  TORCH_CHECK_INDEX(error.kind() != ErrorKind::kIndex, error.what());
  C10_THROW_ERROR(ValueError, error.what());
}

std::string NameOf(at::ScalarType type) { return std::string(c10::getDtypeNames(type).first); }

TensorInfo InfoOf(const at::Tensor& tensor) {
  return {NameOf(tensor.scalar_type()), tensor.device().str(), tensor.sizes().vec(),
          tensor.strides().vec(), reinterpret_cast<uintptr_t>(tensor.const_data_ptr())};
}

uint8_t* DataOf(const at::Tensor& tensor) {
  return tensor.defined() ? static_cast<uint8_t*>(tensor.data_ptr()) : nullptr;
}

// Ordinary 4-d and 5-d tensors are not tagged ND, and an NZ tensor claims to be contiguous.
void CheckFormat(const at::Tensor& tensor, const std::string& name) {
  const int64_t format = at_npu::native::get_npu_format(tensor);
  if (format != ACL_FORMAT_ND && format != ACL_FORMAT_NCHW && format != ACL_FORMAT_NHWC &&
      format != ACL_FORMAT_NCDHW) {
    Refuse(ErrorKind::kValue, name, " has NPU format ", format,
           format == ACL_FORMAT_FRACTAL_NZ ? " (NZ)" : "",
           ", which its strides do not describe; convert it with torch_npu.npu_format_cast(", name,
           ", 2)");
  }
}

// torch skips its range check when it fills a single element.
uint64_t BitsOf(const at::Scalar& scalar, at::ScalarType type, const std::string& name) try {
  const at::Tensor converted = at::full({2}, scalar, at::dtype(type));
  uint64_t bits = 0;
  std::memcpy(&bits, converted.const_data_ptr(), converted.itemsize());
  return bits;
} catch (const std::exception&) {
  Refuse(ErrorKind::kValue, name, " is ", scalar, ", which does not fit ", NameOf(type));
}

// The chip, with the cores that `stream` may use. ACL answers with the stream's limit, or else the
// device's limit, or else all cores. A limit may change at any time, and torch_npu's flag for core
// control does not cover a device's limit, so every call asks. That reads a field, and logs only at
// the info level.
Platform PlatformOf(aclrtStream stream) {
  // ACL reports one chip name for the whole process.
  static const Platform chip = [] {
    const char* name = aclrtGetSocName();
    return FindChipOfDevice(name == nullptr ? "unknown" : name);
  }();
  Platform platform = chip;
  const aclError status =
      aclrtGetStreamResLimit(stream, ACL_RT_DEV_RES_VECTOR_CORE, &platform.vector_cores);
  TORCH_CHECK(status == ACL_SUCCESS, "cannot read the stream's core limit: ACL error ", status);
  if (platform.vector_cores == 0) {
    Refuse(ErrorKind::kValue, "the current stream or its device is limited to 0 vector cores");
  }
  return platform;
}

// The only synchronisation. An expanded axis is copied once, not once for each repeat.
void ScanOnHost(at::Tensor indices, const IndexLimits& limits, const ArgumentNames& names) {
  if (indices.numel() == 0) return;
  if (c10_npu::currentStreamCaptureStatusMayInitCtx() != c10_npu::CaptureStatus::None) {
    Refuse(ErrorKind::kValue, "bad_indices=\"raise\" waits for the device, which graph capture ",
           "forbids; pass bad_indices=\"skip\"");
  }
  const Extents shape = indices.sizes().vec();
  for (int64_t axis = 0; axis < indices.dim(); ++axis) {
    if (indices.stride(axis) == 0) indices = indices.narrow(axis, 0, 1);
  }
  const at::Tensor on_host = indices.cpu().expand(shape);
  ScanIndices(InfoOf(on_host), limits, names);
}

// Without `false`, this would wait until torch_npu's task queue is empty.
aclrtStream CurrentStream() { return c10_npu::getCurrentNPUStream().stream(false); }

LaunchCheck& LaunchCheckFor(const ScatterTiling& tiling) {
  using ByLaunch = std::array<LaunchCheck, 2>;
  static std::array<std::array<ByLaunch, kDTypes.size()>, kStrategies.size()> checks;
  return checks.at(static_cast<size_t>(tiling.strategy))
      .at(static_cast<size_t>(tiling.task.dtype))
      .at(tiling.second_launch ? 1 : 0);
}

// Launching outside RunOpApi would overtake queued operators, and asking for the stream inside it
// would deadlock. The handler may run later on another thread, so it holds only values.
void Enqueue(aclrtStream stream, const std::shared_ptr<const Plan>& plan,
             const ScatterAddresses& addresses) {
  at_npu::native::OpCommand::RunOpApi("AscendScatterElementsV2", [stream, plan, addresses] {
    for (const KernelLaunch& launch : plan->launches) {
      const aclError status = LaunchCheckFor(launch.tiling).Run([&] {
        AscendScatterLaunch(stream, launch.cores, addresses, &launch.tiling);
      });
      if (status != ACL_SUCCESS) return status;
    }
    return ACL_SUCCESS;
  });
}

// Freeing a copy or the workspace on return is safe, because the allocator reuses blocks in stream
// order.
void Run(Call& call, const at::Tensor& input, at::Tensor indices, at::Tensor updates,
         const OptionalScalar& value, const OptionalScalar& alpha) {
  const CheckedCall checked = Check(call);
  const c10::DeviceGuard guard(input.device());
  aclrtStream stream = CurrentStream();
  const Platform platform = PlatformOf(stream);
  CheckFormat(input, call.names.input);
  CheckFormat(indices, call.names.indices);
  if (updates.defined()) CheckFormat(updates, call.names.updates);
  const at::ScalarType type = input.scalar_type();
  if (value) call.scalar_bits = BitsOf(*value, type, call.names.updates);
  if (alpha) call.alpha_bits = BitsOf(*alpha, checked.dtype.is_float ? at::kFloat : type, "alpha");
  const Copies copies = CheckOverlap(call, checked);
  if (copies.indices) call.indices = InfoOf(indices = indices.clone());
  if (copies.updates) call.updates = InfoOf(updates = updates.clone());
  if (checked.raises_on_bad_index) ScanOnHost(indices, LimitsOf(checked), call.names);

  // A mutable argument in a schema does not do this.
  input.unsafeGetTensorImpl()->bump_version();
  const std::optional<Problem> problem = MakeProblem(call, checked);
  if (!problem) return;
  thread_local PlanCache cache;
  const std::shared_ptr<const Plan> plan = cache.PlanFor(*problem, platform, forced_strategy);
  const at::Tensor workspace =
      plan->workspace_bytes == 0
          ? at::Tensor()
          : at::empty({plan->workspace_bytes}, input.options().dtype(at::kByte));
  Enqueue(stream, plan, {DataOf(input), DataOf(indices), DataOf(updates), DataOf(workspace)});
}

Call CallOn(const at::Tensor& input, const at::Tensor& indices, std::string_view bad_indices,
            std::string_view names) {
  Call call;
  call.input = InfoOf(input);
  call.indices = InfoOf(indices);
  call.bad_indices = bad_indices;
  call.names = ArgumentNames::Parse(names);
  return call;
}

void Scatter(const at::Tensor& input, const at::Tensor& indices,
             const std::optional<at::Tensor>& updates, const OptionalScalar& value, int64_t axis,
             int64_t row_axes, std::string_view reduction, bool include_self,
             const OptionalScalar& alpha, std::string_view bad_indices,
             std::string_view names) try {
  Call call = CallOn(input, indices, bad_indices, names);
  if (updates) call.updates = InfoOf(*updates);
  call.axis = axis;
  call.row_axes = row_axes;
  call.reduction = reduction;
  call.include_self = include_self;
  call.deterministic = at::globalContext().deterministicAlgorithms();
  Run(call, input, indices, updates.value_or(at::Tensor()), value, alpha);
} catch (const ArgumentError& error) {
  RaiseInTorch(error);
}

void ScatterElementsV2(const at::Tensor& input, const at::Tensor& indices,
                       const at::Tensor& updates, int64_t axis, std::string_view reduction,
                       bool include_self, std::string_view bad_indices) {
  Scatter(input, indices, updates, std::nullopt, axis, 0, reduction, include_self, std::nullopt,
          bad_indices, "input axis indices updates");
}

at::Tensor FlattenCoordinates(const at::Tensor& input, const at::Tensor& indices,
                              std::string_view bad_indices, std::string_view names) try {
  const Call call = CallOn(input, indices, bad_indices, names);
  const CheckedCall checked = CheckCoordinates(call);
  const c10::DeviceGuard guard(input.device());
  CheckFormat(indices, call.names.indices);
  CheckOverlap(call, checked);
  aclrtStream stream = CurrentStream();
  const auto plan = PlanFlatten(call, checked, PlatformOf(stream));
  const at::Tensor tuples = indices.contiguous();
  if (checked.raises_on_bad_index) ScanOnHost(tuples, CoordinateLimits(call, checked), call.names);
  at::Tensor rows = at::empty(indices.sizes().slice(0, call.indices.shape.size() - 1),
                              indices.options().dtype(at::kInt));
  if (!plan) return rows;
  at_npu::native::OpCommand::RunOpApi(
      "AscendScatterFlattenCoordinates",
      [stream, plan = *plan, tuples = DataOf(tuples), rows = DataOf(rows)] {
        static LaunchCheck check;
        return check.Run(
            [&] { AscendScatterLaunchFlatten(stream, plan.cores, tuples, rows, &plan.tiling); });
      });
  return rows;
} catch (const ArgumentError& error) {
  RaiseInTorch(error);
}

void ForceStrategy(std::optional<std::string_view> name) {
  forced_strategy.reset();
  if (name) forced_strategy = FindByName(kStrategies, *name, ErrorKind::kValue, "strategy").id;
}

// Keeps Python off the path of a call that has no derivative to record. The Python kernel is
// registered under the alias key.
void RecordIfNeeded(const c10::OperatorHandle& op, c10::DispatchKeySet keys,
                    torch::jit::Stack* stack) {
  const auto arguments = torch::jit::last(stack, op.schema().arguments().size());
  const bool differentiated =
      std::any_of(arguments.begin(), arguments.end(), [](const c10::IValue& value) {
        return value.isTensor() &&
               ((c10::GradMode::is_enabled() && value.toTensor().requires_grad()) ||
                value.toTensor()._fw_grad(0).defined());
      });
  if (differentiated) {
    op.callBoxedForDispatchKey(c10::DispatchKey::Autograd, *stack);
  } else {
    const at::AutoDispatchBelowAutograd below_autograd;
    op.redispatchBoxed(keys & c10::after_autograd_keyset, stack);
  }
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(ascend_scatter, library) {
  library.def("_force_strategy(str? name) -> ()", TORCH_FN(ForceStrategy));
}

TORCH_LIBRARY_IMPL(ascend_scatter, AutogradPrivateUse1, library) {
  library.impl("scatter_elements_v2", torch::CppFunction::makeFromBoxedFunction<&RecordIfNeeded>());
  library.impl("_scatter", torch::CppFunction::makeFromBoxedFunction<&RecordIfNeeded>());
}

TORCH_LIBRARY_IMPL(ascend_scatter, PrivateUse1, library) {
  library.impl("scatter_elements_v2", TORCH_FN(ScatterElementsV2));
  library.impl("_scatter", TORCH_FN(Scatter));
  library.impl("_flatten_coordinates", TORCH_FN(FlattenCoordinates));
}

}  // namespace ascend_scatter
