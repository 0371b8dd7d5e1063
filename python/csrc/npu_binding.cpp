// The operators' PrivateUse1 kernels. Their schemas are defined in Python.
#include <ATen/ATen.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include "op_host/core/call/check.h"
#include "op_host/core/call/run.h"
#include "python/csrc/npu_call.h"
#include "python/csrc/npu_interception.h"

namespace ascend_scatter {
namespace {

using OptionalScalar = std::optional<at::Scalar>;

[[noreturn]] void RaiseInTorch(const ArgumentError& error) {
  TORCH_CHECK_TYPE(error.kind() != ErrorKind::kType, error.what());
  TORCH_CHECK_INDEX(error.kind() != ErrorKind::kIndex, error.what());
  C10_THROW_ERROR(ValueError, error.what());
}

void Scatter(const at::Tensor& input, const at::Tensor& indices,
             const std::optional<at::Tensor>& updates, const OptionalScalar& value, int64_t axis,
             int64_t row_axes, std::string_view reduction, bool include_self,
             const OptionalScalar& alpha, std::string_view bad_indices,
             std::string_view names) try {
  NpuOperands operands = {input, indices, updates.value_or(at::Tensor())};
  Call call = CallOn(operands, bad_indices, names);
  call.axis = axis;
  call.row_axes = row_axes;
  call.reduction = reduction;
  call.include_self = include_self;
  call.value = ScalarOf(value);
  call.alpha = ScalarOf(alpha);
  RunOnNpu(std::move(call), std::move(operands));
} catch (const ArgumentError& error) {
  RaiseInTorch(error);
}

void ScatterElementsV2(const at::Tensor& input, const at::Tensor& indices,
                       const at::Tensor& updates, int64_t axis, std::string_view reduction,
                       bool include_self, std::string_view bad_indices) try {
  RequirePublicPolicy(bad_indices);
  Scatter(input, indices, updates, std::nullopt, axis, 0, reduction, include_self, std::nullopt,
          bad_indices, "input axis indices updates");
} catch (const ArgumentError& error) {
  RaiseInTorch(error);
}

void GatherScatter(const at::Tensor& input, const at::Tensor& indices, const at::Tensor& source,
                   const at::Tensor& source_indices, const std::optional<at::Tensor>& weights,
                   std::string_view reduction, bool include_self, std::string_view bad_indices,
                   std::string_view bad_sources, std::string_view names) try {
  NpuOperands operands = {input, indices, source, source_indices, weights.value_or(at::Tensor())};
  Call call = CallOn(operands, bad_indices, names);
  call.axis = 0;
  call.row_axes = 1;
  call.reduction = reduction;
  call.include_self = include_self;
  call.gathering = {InfoOf(source_indices), std::nullopt, std::string(bad_sources)};
  if (operands.weights.defined()) call.gathering->weights = InfoOf(operands.weights);
  RunOnNpu(std::move(call), std::move(operands));
} catch (const ArgumentError& error) {
  RaiseInTorch(error);
}

std::tuple<at::Tensor, at::Tensor> Pick(const at::Tensor& input, const at::Tensor& indices,
                                        const at::Tensor& updates, int64_t axis,
                                        std::string_view reduction, std::string_view bad_indices,
                                        std::string_view names) try {
  const at::Tensor values = input.clone(at::MemoryFormat::Contiguous);
  at::Tensor positions = at::empty(values.sizes(), values.options().dtype(at::kInt));
  positions.fill_(indices.size(axis));
  Call call = CallOn({values, indices, updates}, bad_indices, names);
  call.axis = axis;
  call.reduction = reduction;
  call.include_self = false;
  call.positions = InfoOf(positions).address;
  RunOnNpu(std::move(call), {values, indices, updates});
  return {values, positions};
} catch (const ArgumentError& error) {
  RaiseInTorch(error);
}

at::Tensor FlattenCoordinates(const at::Tensor& input, const at::Tensor& indices,
                              std::string_view bad_indices, std::string_view names) try {
  Call call = CallOn({input, indices, {}}, bad_indices, names);
  CheckCoordinates(call);  // The shape of `rows` relies on it.
  at::Tensor rows = at::empty(indices.sizes().slice(0, call.indices.shape.size() - 1),
                              indices.options().dtype(at::kInt));
  NpuBackend backend("AscendScatterFlattenCoordinates", {rows, indices, {}});
  RunFlatten(std::move(call), InfoOf(rows), backend);
  return rows;
} catch (const ArgumentError& error) {
  RaiseInTorch(error);
}

void ForceStrategy(std::optional<std::string_view> name) {
  forced_strategy = name ? FindStrategy(*name) : std::string_view();
}

// `corrections` has the two numbers of each strategy, in the order of kStrategyNames.
void SetTuning(std::string_view file, std::string_view chip, at::ArrayRef<double> corrections) {
  TuningFile& loaded = LoadedTuning();
  loaded = {std::string(file), std::string(chip), {}};
  for (size_t i = 0; i < kStrategyNames.size(); ++i)
    loaded.corrections[i] = {corrections.at(2 * i), corrections.at(2 * i + 1)};
}

int64_t AbsentKernels() { return AscendScatterAbsentKernels(); }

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
  // That kernel also loads the rules for DTensor, which has the Python key.
  if (differentiated || keys.has(c10::DispatchKey::Python)) {
    op.callBoxedForDispatchKey(c10::DispatchKey::Autograd, *stack);
  } else {
    const at::AutoDispatchBelowAutograd below_autograd;
    op.redispatchBoxed(keys & c10::after_autograd_keyset, stack);
  }
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(ascend_scatter, library) {
  library.def("_force_strategy(str? name) -> ()", TORCH_FN(ForceStrategy));
  library.def("_set_tuning(str file, str chip, float[] corrections) -> ()", TORCH_FN(SetTuning));
  library.def("_absent_kernels() -> int", TORCH_FN(AbsentKernels));
  library.def(
      "_intercept(str[] operators, str[] policies, str[] wrapping_policies, bool python_sees_all) "
      "-> ()",
      TORCH_FN(SetInterception));
}

TORCH_LIBRARY_IMPL(ascend_scatter, AutogradPrivateUse1, library) {
  library.impl("scatter_elements_v2", torch::CppFunction::makeFromBoxedFunction<&RecordIfNeeded>());
  library.impl("_scatter", torch::CppFunction::makeFromBoxedFunction<&RecordIfNeeded>());
}

TORCH_LIBRARY_IMPL(ascend_scatter, PrivateUse1, library) {
  library.impl("scatter_elements_v2", TORCH_FN(ScatterElementsV2));
  library.impl("_scatter", TORCH_FN(Scatter));
  library.impl("_gather_scatter_", TORCH_FN(GatherScatter));
  library.impl("_pick", TORCH_FN(Pick));
  library.impl("_flatten_coordinates", TORCH_FN(FlattenCoordinates));
}

}  // namespace ascend_scatter
