// Serves the usual calls of torch's own operators on NPU tensors, with no Python. Python serves or
// declines every other call. Both take torch's rules from torch_rules.h.
#pragma once

#include <ATen/ATen.h>
#include <ATen/ExpandUtils.h>
#include <ATen/core/dispatch/Dispatcher.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "op_host/core/call/check.h"
#include "python/csrc/npu_call.h"
#include "python/csrc/torch_rules.h"

namespace ascend_scatter {

// Values of `bad_indices`: the patch's own, and the one that does the same but wraps.
struct PatchPolicies {
  std::string given;
  std::string wrapping;
};

using Arguments = c10::ArrayRef<c10::IValue>;

inline bool AreNotEmpty(const NpuOperands& operands) {
  return operands.input.numel() != 0 && operands.indices.numel() != 0 &&
         (!operands.updates.defined() || operands.updates.numel() != 0);
}

inline bool IsInt64OrReal(const c10::IValue& number) {
  return number.isInt() || number.isDouble() || number.isBool();
}

inline const TorchForm* FindForm(std::string_view function, const c10::IValue* reduce) {
  for (const TorchForm& row : kTorchForms) {
    const bool has_reduce = reduce == nullptr
                                ? row.reduce.empty()
                                : !row.reduce.empty() && row.reduce == reduce->toStringView();
    if (row.function == function && has_reduce) return &row;
  }
  return nullptr;
}

inline at::Tensor RunForm(Call call, NpuOperands& operands, bool in_place,
                          at::MemoryFormat format) {
  if (!in_place) {
    Check(call);
    operands.input = operands.input.clone(format);
    call.input = InfoOf(operands.input);
  }
  RunOnNpu(std::move(call), operands);
  return operands.input;
}

// For an operator whose arguments start with a target, an axis, an index and the updates. Returns
// an undefined tensor if it leaves the call.
inline at::Tensor ServeScatter(const c10::FunctionSchema& schema, Arguments arguments,
                               const PatchPolicies& policies) {
  const auto named = [&](std::string_view name) {
    const std::optional<int> place = schema.argumentIndexWithName(name);
    return place ? &arguments[static_cast<size_t>(*place)] : nullptr;
  };
  std::string_view function =
      std::string_view(schema.name()).substr(std::string_view("aten::").size());
  const bool in_place = function.ends_with('_');
  function.remove_suffix(in_place ? 1 : 0);
  const c10::IValue* alpha = named("alpha");
  const c10::IValue* include_self = named("include_self");
  const c10::IValue& updates = arguments[3];
  const bool fills = function == "index_fill";
  const TorchForm* form = FindForm(function, named("reduce"));
  if (form == nullptr || named("out") != nullptr || (fills && updates.isTensor()) ||
      !(updates.isTensor() || IsInt64OrReal(updates)) ||
      (alpha != nullptr && !IsInt64OrReal(*alpha)))
    return {};

  NpuOperands operands = {arguments[0].toTensor(), arguments[2].toTensor(),
                          updates.isTensor() ? updates.toTensor() : at::Tensor()};
  Call call = CallOn(operands, policies.given, "");
  call.axis = arguments[1].toInt();
  call.row_axes = IndexesRows(function) ? 1 : 0;
  call.reduction = form->reduction;
  call.include_self = include_self == nullptr || include_self->toBool();
  const TorchCall torch_call = {
      .function = function,
      .reduce = form->reduce,
      .dtype = call.input.dtype,
      .index_dtype = call.indices.dtype,
      .index_rank = operands.indices.dim(),
      .ranks_differ = updates.isTensor() && operands.updates.dim() != operands.input.dim(),
      .alpha = alpha == nullptr ? 1 : alpha->toScalar().toDouble(),
      .include_self = call.include_self,
      .has_out = false};
  if (!AreNotEmpty(operands) || !PatchTakesDType(function, call.input.dtype) ||
      OnlyTorchRefuses(torch_call))
    return {};
  if (fills || (policies.given == "auto" && WrapsInTorchNpu(torch_call)))
    call.bad_indices = policies.wrapping;
  if (!updates.isTensor()) call.value = ScalarOf(updates.toScalar());
  if (alpha != nullptr && torch_call.alpha != 1) call.alpha = ScalarOf(alpha->toScalar());
  return RunForm(std::move(call), operands, in_place,
                 fills ? at::MemoryFormat::Preserve : at::MemoryFormat::Contiguous);
}

// The integer indices of an index_put, and the axes that they are for.
struct AxisIndices {
  std::vector<int64_t> axes;
  std::vector<at::Tensor> positions;
};

inline std::optional<AxisIndices> IntegerIndices(const at::Tensor& input, Arguments list) {
  AxisIndices found;
  for (size_t axis = 0; axis < list.size(); ++axis) {
    if (list[axis].isNone() || !list[axis].toTensor().defined()) continue;
    const at::Tensor& index = list[axis].toTensor();
    if ((index.scalar_type() != at::kLong && index.scalar_type() != at::kInt) ||
        index.device() != input.device() || index.is_alias_of(input))
      return std::nullopt;
    found.axes.push_back(static_cast<int64_t>(axis));
    found.positions.push_back(index);
  }
  if (found.axes.empty() || std::ssize(list) > input.dim()) return std::nullopt;
  return found;
}

// Gives `values` one axis, at `first`, in place of those of the indices. It is undefined if that
// does not broadcast, or would copy a repeated value.
inline at::Tensor AsRows(const at::Tensor& values, Extents others, int64_t first,
                         at::IntArrayRef common) {
  Extents shape = others;
  shape.insert(shape.begin() + first, common.begin(), common.end());
  others.insert(others.begin() + first, c10::multiply_integers(common));
  if (values.sizes() == shape) return shape == others ? values : values.reshape(others);
  if (!at::is_expandable_to(values.sizes(), shape)) return {};
  if (shape == others) return values.expand(shape);
  return values.numel() == 1 ? values.reshape({}).expand(others) : at::Tensor();
}

// It copies some operands, which would hide an overlap. So it takes none from the target's storage.
inline at::Tensor ServePut(Arguments arguments, const PatchPolicies& policies) {
  const at::Tensor& input = arguments[0].toTensor();
  const at::Tensor& values = arguments[2].toTensor();
  std::optional<AxisIndices> indices = IntegerIndices(input, arguments[1].toListRef());
  const bool is_number = values.is_cpu() && values.dim() == 0;
  if (!indices || values.scalar_type() != input.scalar_type() || values.is_complex() ||
      values.is_alias_of(input))
    return {};
  auto& [axes, positions] = *indices;
  const auto depth = std::ssize(axes);
  Extents others;
  for (int64_t axis = 0; axis < input.dim(); ++axis) {
    if (std::find(axes.begin(), axes.end(), axis) == axes.end()) others.push_back(input.size(axis));
  }
  const int64_t first = AxesBeforeIndexShape(axes);
  try {
    if (depth > 1) positions = at::expand_outplace(positions);
  } catch (const c10::Error&) {
    return {};
  }
  NpuOperands operands = {
      input, positions.front(),
      is_number ? at::Tensor() : AsRows(values, others, first, positions.front().sizes())};
  if (!AreNotEmpty(operands) || !(is_number || operands.updates.defined())) return {};
  if (depth > 1) {
    Extents leading(axes.size());
    std::iota(leading.begin(), leading.end(), 0);
    if (axes != leading) operands.input = input.movedim(axes, leading);
    if (first != 0 && !is_number) operands.updates = operands.updates.movedim(first, 0);
    operands.indices = at::stack(positions, -1);
  } else if (operands.indices.dim() > 1) {
    operands.indices = operands.indices.reshape(-1);
  }
  Call call = CallOn(operands, policies.wrapping, "");
  if (!PatchTakesDType("index_put", call.input.dtype)) return {};
  call.axis = depth > 1 ? 0 : first;
  call.row_axes = depth > 1 ? -depth : 1;
  call.reduction = arguments[3].toBool() ? "add" : "none";
  if (is_number) call.value = ScalarOf(values.item());
  RunOnNpu(std::move(call), std::move(operands));
  return input;
}

// Returns the operator's result, or an undefined tensor if nothing has been written.
inline at::Tensor ServeWithoutPython(const c10::FunctionSchema& schema, Arguments arguments,
                                     const PatchPolicies& policies) try {
  const std::string_view name = schema.name();
  if (name == "aten::_index_put_impl_") return ServePut(arguments, policies);
  const bool is_scatter = name.starts_with("aten::scatter") || name.starts_with("aten::index_");
  return is_scatter ? ServeScatter(schema, arguments, policies) : at::Tensor();
} catch (const ArgumentError&) {
  return {};
}

}  // namespace ascend_scatter
