#include "op_host/core/problem.h"

#include <algorithm>
#include <cstring>

namespace ascend_scatter {
namespace {

int64_t StrideOf(const TensorInfo& tensor, size_t axis) {
  return tensor.strides.empty() ? 1 : tensor.strides[axis];
}

int64_t ExtentOf(const TensorInfo& tensor, size_t axis) {
  return tensor.shape.empty() ? 1 : tensor.shape[axis];
}

int64_t UpdateStride(const Call& call, size_t axis) {
  return call.updates ? StrideOf(*call.updates, axis) : 0;
}

// Axes `first` to `last` in row-major order, with those that one stride can describe merged.
std::vector<ScatterAxisPart> MergeAxes(const TensorInfo& tensor, size_t first, size_t last) {
  std::vector<ScatterAxisPart> parts;
  for (size_t axis = first; axis < last; ++axis) {
    const ScatterAxisPart part = {ExtentOf(tensor, axis), StrideOf(tensor, axis)};
    if (part.extent == 1) continue;
    if (!parts.empty() && parts.back().stride == part.stride * part.extent) {
      parts.back() = {parts.back().extent * part.extent, part.stride};
    } else {
      parts.push_back(part);
    }
  }
  if (parts.empty()) parts.push_back({1, 1});
  return parts;
}

std::vector<ScatterDim> ElementAxes(const Call& call) {
  std::vector<ScatterDim> axes;
  for (size_t axis = 0; axis < std::max<size_t>(call.indices.shape.size(), 1); ++axis) {
    axes.push_back(
        {ExtentOf(call.indices, axis),
         {StrideOf(call.input, axis), StrideOf(call.indices, axis), UpdateStride(call, axis)}});
  }
  return axes;
}

// An index a row is an index an element with zero strides off the scatter axis.
std::vector<ScatterDim> RowAxes(const Call& call, size_t scatter_axis) {
  const auto index_parts = MergeAxes(call.indices, 0, call.indices.shape.size());
  if (index_parts.size() > 1) {
    Refuse(ErrorKind::kValue, call.names.indices, " has strides ",
           FormatShape(call.indices.strides), ", which do not flatten to one");
  }
  const auto merged = static_cast<size_t>(call.row_axes) - 1;
  std::vector<ScatterDim> axes;
  for (size_t axis = 0; axis + merged < std::max<size_t>(call.input.shape.size(), 1); ++axis) {
    const size_t input_axis = axis > scatter_axis ? axis + merged : axis;
    const ScatterAxisPart index = axis == scatter_axis
                                      ? index_parts.front()
                                      : ScatterAxisPart{ExtentOf(call.input, input_axis), 0};
    axes.push_back(
        {index.extent, {StrideOf(call.input, input_axis), index.stride, UpdateStride(call, axis)}});
  }
  return axes;
}

bool Continues(const ScatterDim& outer, const ScatterDim& inner) {
  return outer.strides.input == inner.strides.input * inner.extent &&
         outer.strides.indices == inner.strides.indices * inner.extent &&
         outer.strides.updates == inner.strides.updates * inner.extent;
}

// Lanes are independent, so their axes may go in the order of `input`'s memory.
std::vector<ScatterDim> MergeLaneAxes(std::vector<ScatterDim> axes) {
  std::sort(axes.begin(), axes.end(), [](const ScatterDim& a, const ScatterDim& b) {
    return a.strides.input > b.strides.input;
  });
  std::vector<ScatterDim> merged;
  for (const ScatterDim& axis : axes) {
    if (axis.extent == 1) continue;
    if (!merged.empty() && Continues(merged.back(), axis)) {
      merged.back() = {merged.back().extent * axis.extent, axis.strides};
    } else {
      merged.push_back(axis);
    }
  }
  return merged;
}

// Over bytes that are 0 or 1, OR is max and AND is min.
Reduction KernelReduction(const CheckedCall& checked) {
  if (checked.dtype.id != DType::kBool) return checked.reduction;
  if (checked.reduction == Reduction::kAdd) return Reduction::kMax;
  return checked.reduction == Reduction::kMul ? Reduction::kMin : checked.reduction;
}

ScatterTask Arithmetic(const Call& call, const CheckedCall& checked) {
  ScatterTask task{};
  task.reduction = KernelReduction(checked);
  task.dtype =
      task.reduction == Reduction::kNone ? IntegerOfSameWidth(checked.dtype.id) : checked.dtype.id;
  task.include_self = call.include_self || task.reduction == Reduction::kNone;
  task.index_bytes = checked.index_bytes;
  task.wraps = checked.wraps;
  task.scalar_updates = !call.updates;
  task.scalar_bits = call.scalar_bits;
  task.scaled = call.alpha_bits && checked.dtype.id != DType::kBool;
  task.integer_alpha = static_cast<int64_t>(call.alpha_bits.value_or(0));
  const auto float_bits = static_cast<uint32_t>(task.integer_alpha);
  std::memcpy(&task.float_alpha, &float_bits, sizeof(float));
  return task;
}

void SetAxis(ScatterTask& task, const Call& call, const CheckedCall& checked, ScatterDim axis) {
  const size_t axis_count = static_cast<size_t>(std::max<int64_t>(call.row_axes, 1));
  const auto parts = MergeAxes(call.input, checked.axis, checked.axis + axis_count);
  axis.strides.input = parts.back().stride;
  task.axis = axis;
  task.target_length = static_cast<int32_t>(checked.target_length);
  if (parts.size() == 1) return;
  task.axis_part_count = static_cast<uint32_t>(parts.size());
  std::copy(parts.begin(), parts.end(), task.axis_parts);
}

}  // namespace

std::optional<Problem> MakeProblem(const Call& call, const CheckedCall& checked) {
  const bool adds_false = checked.dtype.id == DType::kBool && call.alpha_bits == 0U;
  if (IsEmpty(call.input) || IsEmpty(call.indices) || adds_false) return std::nullopt;
  std::vector<ScatterDim> axes =
      call.row_axes == 0 ? ElementAxes(call) : RowAxes(call, checked.axis);
  ScatterTask task = Arithmetic(call, checked);
  SetAxis(task, call, checked, axes[checked.axis]);
  axes.erase(axes.begin() + static_cast<int64_t>(checked.axis));
  return Problem{task, MergeLaneAxes(std::move(axes)), call.deterministic};
}

ScatterTask TaskWithInner(const Problem& problem, std::optional<size_t> inner) {
  ScatterTask task = problem.task;
  task.inner = {1, {0, 0, 0}};
  for (size_t axis = 0; axis < problem.lane_axes.size(); ++axis) {
    (axis == inner ? task.inner : task.outer[task.outer_rank++]) = problem.lane_axes[axis];
  }
  return task;
}

DType IntegerOfSameWidth(DType dtype) {
  return std::find_if(kDTypes.begin(), kDTypes.end(),
                      [&](const DTypeInfo& other) {
                        return !other.is_float && other.bytes == InfoOf(dtype).bytes;
                      })
      ->id;
}

int64_t OuterCount(const ScatterTask& task) {
  int64_t count = 1;
  for (uint32_t axis = 0; axis < task.outer_rank; ++axis) count *= task.outer[axis].extent;
  return count;
}

}  // namespace ascend_scatter
