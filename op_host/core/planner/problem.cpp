#include "op_host/core/planner/problem.h"

#include <algorithm>

namespace ascend_scatter {
namespace {

struct Axis {
  int64_t extent;
  int64_t stride;
};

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
std::vector<Axis> MergeAxes(const TensorInfo& tensor, size_t first, size_t last) {
  std::vector<Axis> parts;
  for (size_t axis = first; axis < last; ++axis) {
    const Axis part = {ExtentOf(tensor, axis), StrideOf(tensor, axis)};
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

// A call with one index per row is the same as a call with one index per element, whose `indices`
// has stride 0 on every axis except the scatter axis.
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
    const Axis index =
        axis == scatter_axis ? index_parts.front() : Axis{ExtentOf(call.input, input_axis), 0};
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

Problem Arithmetic(const Call& call, const CheckedCall& checked) {
  const bool is_bool = checked.dtype.id == DType::kBool;
  Problem problem{};
  ScatterTask& task = problem.task;
  task.reduction = is_bool ? InfoOf(checked.reduction).on_bool : checked.reduction;
  const bool combines = problem.reduction().combines();
  problem.dtype = !combines ? IntegerOfSameWidth(checked.dtype.id)
                  : is_bool ? DType::kUInt8
                            : checked.dtype.id;
  problem.deterministic = call.deterministic;
  task.include_self = call.include_self || !combines;
  task.index_bytes = static_cast<uint8_t>(checked.indices.bytes);
  problem.ascending = checked.indices.ascending;
  task.wraps = checked.indices.wraps;
  task.traps = checked.indices.traps;
  task.finds_positions = call.positions.has_value();
  task.scalar_updates = !call.updates;
  task.scaled = checked.alpha_bits && !is_bool;
  const uint64_t alpha = task.scaled ? checked.alpha_bits.value_or(0) : 0;
  const uint32_t element_bits = 8 * checked.dtype.bytes;
  if (!task.scalar_updates) {
    task.numbers.bits = alpha;
  } else if (element_bits < 64) {
    task.numbers.bits = checked.scalar_bits << (64 - element_bits) | (alpha & UINT32_MAX);
  } else {
    task.numbers.bits = checked.scalar_bits * (task.scaled ? alpha : 1);
    task.scaled = false;
  }
  return problem;
}

// Both lists have their outermost axis first, and the task has its innermost first.
void SetAxes(ScatterTask& task, const std::vector<ScatterDim>& lane_axes,
             const std::vector<Axis>& indexed_axes) {
  task.dims[0].extent = 1;
  task.lane_rank = static_cast<uint8_t>(lane_axes.size());
  std::reverse_copy(lane_axes.begin(), lane_axes.end(), task.dims);
  task.axis.input = indexed_axes.front().stride;
  for (size_t axis = indexed_axes.size() - 1; axis > 0; --axis) {
    task.dims[task.lane_rank + task.split_rank++] = {indexed_axes[axis].extent,
                                                     {indexed_axes[axis].stride, 0, 0}};
  }
}

void SetGathering(ScatterTask& task, const Gathering& gathering, const IndexRules& sources) {
  task.gathering.index_bytes = static_cast<uint8_t>(sources.bytes);
  task.gathering.wraps = sources.wraps;
  task.gathering.traps = sources.traps;
  task.numbers.source_rows = static_cast<int32_t>(sources.length);
  task.axis.indices = 1;  // A single index may have any stride.
  if (!gathering.weights) return;
  const Extents& shape = gathering.weights->shape;
  task.gathering.weights = shape.size() == 2 && shape[1] > 1 ? Weights::kPerHead : Weights::kPerRow;
}

// A single coordinate is a row number already.
std::optional<Problem> ProblemOfTuples(const Call& call, const CheckedCall& checked,
                                       const Platform& platform) {
  std::optional<Problem> problem = MakeProblem(WithOneIndexPerTuple(call), checked, platform);
  if (!problem || call.indices.shape.back() == 1) return problem;
  problem->tuples = TuplesOf(call, checked);
  problem->task.index_bytes = kWordBytes;
  problem->task.wraps = problem->task.traps = false;
  problem->task.axis.indices = 1;
  return problem;
}

}  // namespace

int64_t Problem::lane_count() const {
  int64_t count = 1;
  for (uint32_t axis = 0; axis < task.lane_rank; ++axis) count *= task.dims[axis].extent;
  return count;
}

bool Problem::may_reorder() const {
  if (reduction().reordering == Reordering::kRoundsFloats) return !(deterministic && is_float());
  return reduction().reordering == Reordering::kSameResult;
}

Tuples TuplesOf(const Call& call, const CheckedCall& checked) {
  Tuples tuples = {{},
                   CheckedCast<uint8_t>(call.indices.shape.back()),
                   CheckedCast<uint8_t>(checked.indices.bytes),
                   checked.indices.wraps,
                   checked.indices.traps};
  std::transform(call.input.shape.begin(), call.input.shape.begin() + tuples.depth,
                 tuples.extents.begin(), CheckedCast<int32_t>);
  return tuples;
}

std::optional<Problem> MakeProblem(const Call& call, const CheckedCall& checked,
                                   const Platform& platform) {
  if (HasTuples(call)) return ProblemOfTuples(call, checked, platform);
  const bool adds_false = checked.dtype.id == DType::kBool && checked.alpha_bits == 0U;
  if (IsEmpty(call.input) || IsEmpty(call.indices) || adds_false ||
      (call.gathering && checked.sources.length == 0))
    return std::nullopt;
  std::vector<ScatterDim> axes =
      call.row_axes == 0 ? ElementAxes(call) : RowAxes(call, checked.axis);
  Problem problem = Arithmetic(call, checked);
  problem.chip = &platform;
  ScatterTask& task = problem.task;
  task.target_length = static_cast<int32_t>(checked.indices.length);
  task.update_count = static_cast<int32_t>(axes[checked.axis].extent);
  task.axis = axes[checked.axis].strides;
  axes.erase(axes.begin() + static_cast<int64_t>(checked.axis));
  const auto indexed_rank = static_cast<size_t>(std::max<int64_t>(call.row_axes, 1));
  if (call.gathering) SetGathering(task, *call.gathering, checked.sources);
  // The kernel finds a lane's head from the two axes as they are.
  SetAxes(task, problem.has_heads() ? axes : MergeLaneAxes(axes),
          MergeAxes(call.input, checked.axis, checked.axis + indexed_rank));
  return problem;
}

Problem WithInnerAxis(Problem problem, int64_t axis) {
  ScatterDim* inner = problem.task.dims + std::min(axis, problem.inner_axis_choices() - 1);
  std::rotate(problem.task.dims, inner, inner + 1);
  return problem;
}

Problem WithMergedLanes(Problem problem) {
  ScatterTask& task = problem.task;
  const ScatterTask old = task;
  const std::vector<ScatterDim> lanes = MergeLaneAxes({old.dims, old.dims + old.lane_rank});
  std::copy_n(old.dims + old.lane_rank, old.split_rank,
              std::reverse_copy(lanes.begin(), lanes.end(), task.dims));
  task.lane_rank = static_cast<uint8_t>(lanes.size());
  return problem;
}

DType IntegerOfSameWidth(DType dtype) {
  return std::find_if(kDTypes.begin(), kDTypes.end(),
                      [&](const DTypeInfo& other) {
                        return !other.is_float && other.bytes == InfoOf(dtype).bytes;
                      })
      ->id;
}

}  // namespace ascend_scatter
