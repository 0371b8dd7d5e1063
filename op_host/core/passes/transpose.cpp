#include "op_host/core/passes/transpose.h"

#include <algorithm>
#include <utility>

namespace ascend_scatter {
namespace {

// A shorter row takes longer to start than to move.
constexpr int64_t kLongRowBytes = 512;

using Stride = int64_t ScatterStrides::*;

bool SharesIndices(const ScatterDim& axis) { return axis.strides.indices == 0; }

bool SharesAndLiesOutside(const ScatterTask& task, const ScatterDim& axis) {
  return SharesIndices(axis) && axis.strides.input > task.axis.input;
}

bool TargetHasRows(const Problem& problem) {
  const ScatterTask& task = problem.task;
  const ScatterDim row = problem.inner();
  return SharesIndices(row) && row.strides.input == 1 &&
         (row.extent * problem.element_bytes() >= kLongRowBytes ||
          std::none_of(task.dims + 1, task.dims + task.lane_rank,
                       [&](const ScatterDim& axis) { return SharesAndLiesOutside(task, axis); }));
}

bool UpdatesHaveRows(const ScatterTask& task) {
  const auto repeats = [](const ScatterDim& axis) { return axis.strides.updates == 0; };
  return task.lane_rank == 0 || task.dims[0].strides.updates == 1 ||
         (task.axis.updates == 0 && std::all_of(task.dims, task.dims + task.lane_rank, repeats));
}

// Puts first the lane axes that will form a row. Those outside the scatter axis lead, so that what
// is contiguous in the target stays together in the copy.
void SortLanes(ScatterTask& task) {
  const auto before = [&](const ScatterDim& a, const ScatterDim& b) {
    return std::pair(SharesIndices(a), SharesAndLiesOutside(task, a)) >
           std::pair(SharesIndices(b), SharesAndLiesOutside(task, b));
  };
  for (ScatterDim* next = task.dims; next != task.dims + task.lane_rank; ++next)
    std::rotate(std::upper_bound(task.dims, next, *next, before), next, next + 1);
}

// Gives one operand the strides of its copy: the leading lane axes that share their indices, then
// the scatter axis, then the other lane axes. Returns its axes in that order, with their old
// strides.
std::vector<OperandAxis> Repack(ScatterTask& task, Stride stride,
                                const std::vector<OperandAxis>& scatter_axes) {
  std::vector<OperandAxis> axes;
  int64_t elements = 1;
  const auto add = [&](const OperandAxis& axis) {
    axes.push_back(axis);
    return std::exchange(elements, elements * axis.extent);
  };
  const auto add_lanes = [&](ScatterDim& axis) {
    axis.strides.*stride = add({axis.extent, axis.strides.*stride});
  };
  ScatterDim* row_end = std::find_if_not(task.dims, task.dims + task.lane_rank, SharesIndices);
  std::for_each(task.dims, row_end, add_lanes);
  task.axis.*stride = elements;
  std::for_each(scatter_axes.begin(), scatter_axes.end(), add);
  std::for_each(row_end, task.dims + task.lane_rank, add_lanes);
  return axes;
}

std::vector<OperandAxis> RepackTarget(ScatterTask& task) {
  std::vector<OperandAxis> indexed;
  int64_t rest = task.target_length;
  for (uint32_t rank = 0; rank < task.split_rank; ++rank) {
    const ScatterDim& axis = task.dims[task.lane_rank + rank];
    indexed.push_back({axis.extent, axis.strides.input});
    rest /= axis.extent;
  }
  indexed.push_back({rest, task.axis.input});
  task.split_rank = 0;
  if (task.lane_rank == 0) task.dims[0] = {1, {}};
  SortLanes(task);
  return Repack(task, &ScatterStrides::input, indexed);
}

ScatterLaunch Between(ScatterLaunch launch, const ScatterPlace& source,
                      const ScatterPlace& result) {
  launch.places.updates = source;
  launch.places.input = result;
  launch.places.workspace.bytes = 0;
  return launch;
}

}  // namespace

std::optional<Transposition> TranspositionOf(const Problem& problem) {
  Transposition result = {problem, {}};
  ScatterTask& task = result.packed.task;
  if (task.split_rank == 0 && std::none_of(task.dims, task.dims + task.lane_rank, SharesIndices))
    return std::nullopt;
  // In floating point, because expanded updates can have more bytes than an int64 holds.
  const auto fits = [&](int64_t length) {
    return Real(problem.lane_count()) * Real(length * problem.element_bytes()) <=
           kMostWorkspaceBytes;
  };
  if (!TargetHasRows(problem)) {
    if (!fits(task.target_length)) return std::nullopt;
    const std::vector<OperandAxis> axes = RepackTarget(task);
    result.copies.push_back({&ScatterPlaces::input, problem.dtype, axes});
    if (task.finds_positions)
      result.copies.push_back({&ScatterPlaces::positions, DType::kInt32, axes});
  }
  if (!UpdatesHaveRows(task)) {
    if (!fits(task.update_count)) return std::nullopt;
    result.copies.push_back(
        {&ScatterPlaces::updates, problem.dtype,
         Repack(task, &ScatterStrides::updates, {{task.update_count, task.axis.updates}})});
  }
  if (result.copies.empty()) return std::nullopt;
  result.packed = WithMergedLanes(result.packed);
  return result;
}

void Surround(Plan& plan, const OperandCopy& copy, const Plan& copying) {
  const ScatterPlace callers = ScatterPlaces().*copy.place;
  const ScatterPlace packed = AddToWorkspace(plan, copying.workspace_bytes);
  for (ScatterLaunch& launch : plan.launches) {
    if (launch.kernel != Kernel::kTranspose) launch.places.*copy.place = packed;
  }
  plan.launches.insert(plan.launches.begin(), Between(copying.launches.front(), callers, packed));
  if (copying.launches.size() > 1)
    plan.launches.push_back(Between(copying.launches.back(), packed, callers));
  plan.estimate.even_us += copying.estimate.even_us;
}

}  // namespace ascend_scatter
