// For lanes that share their indices, but are not side by side in memory. The updates, the target
// or both are copied to the workspace so that they are. Another strategy then works on the copies,
// and the target is copied back.
#include <algorithm>
#include <utility>
#include <vector>

#include "op_host/core/planner/ceiling.h"
#include "op_host/core/planner/planner.h"
#include "op_host/core/strategies/transposing_copy.h"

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
  return task.dims[0].strides.updates == 1 ||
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
  SortLanes(task);
  return Repack(task, &ScatterStrides::input, indexed);
}

// An operand that is copied to the workspace. One that the launches write is copied back too.
struct OperandCopy {
  ScatterPlace ScatterPlaces::* place;
  int64_t bytes;
  CopyLaunch in;
  std::optional<CopyLaunch> out;
};

using CopyPlan = std::vector<OperandCopy>;

// What a refit keeps of the plan for a size class. A search starts with none of it.
struct Choices {
  CopyPlan copies;
  const Strategy* strategy = nullptr;
  Planner refit = nullptr;
};

Offer PlanWith(const Choices& similar, const Problem& problem, const Platform& platform);

ScatterLaunch Between(ScatterLaunch launch, const ScatterPlace& source,
                      const ScatterPlace& result) {
  launch.places.updates = source;
  launch.places.input = result;
  launch.places.workspace.bytes = 0;
  return launch;
}

Plan Surround(Plan plan, const CopyPlan& copies) {
  const ScatterPlaces callers;
  std::vector<ScatterLaunch> before;
  std::vector<ScatterLaunch> after;
  for (const OperandCopy& copy : copies) {
    const ScatterPlace packed = AddToWorkspace(plan, copy.bytes);
    for (ScatterLaunch& launch : plan.launches) launch.places.*copy.place = packed;
    before.push_back(Between(copy.in.launch, callers.*copy.place, packed));
    plan.estimated_us += copy.in.estimated_us;
    if (const std::optional<CopyLaunch>& out = copy.out; out.has_value()) {
      after.push_back(Between(out->launch, packed, callers.*copy.place));
      plan.estimated_us += out->estimated_us;
    }
  }
  plan.launches.insert(plan.launches.begin(), before.begin(), before.end());
  plan.launches.insert(plan.launches.end(), after.begin(), after.end());
  return plan;
}

// Returns false if a copy does not fit UB.
bool AddCopy(CopyPlan& copies, const CopyPlan& similar, ScatterPlace ScatterPlaces::* place,
             const std::vector<OperandAxis>& axes, DType dtype, const Platform& platform) {
  int64_t bytes = InfoOf(dtype).bytes;
  for (const OperandAxis& axis : axes) bytes *= axis.extent;
  const bool written = place != &ScatterPlaces::updates;
  std::optional<CopyLaunch> in;
  std::optional<CopyLaunch> out;
  if (copies.size() < similar.size()) {
    in = similar[copies.size()].in;
    out = similar[copies.size()].out;
  }
  in = PlanCopy(axes, dtype, Direction::kToCopy, platform, in);
  out = written ? PlanCopy(axes, dtype, Direction::kFromCopy, platform, out) : std::nullopt;
  if (!in || (written && !out)) return false;
  copies.push_back({place, bytes, *in, out});
  return true;
}

constexpr std::string_view kTooLarge = "its copies would need too much workspace";

// `packed` has contiguous rows, so this strategy declines it.
Offer BestAround(const Choices& similar, const Problem& problem, const Problem& packed,
                 const CopyPlan& copies, const Platform& platform) {
  const auto same_operand = [](const auto& a, const auto& b) { return a.place == b.place; };
  const bool refits = std::equal(copies.begin(), copies.end(), similar.copies.begin(),
                                 similar.copies.end(), same_operand);
  Offer best = Offer::Decline(kTooLarge);
  for (const Strategy& strategy : kStrategies) {
    if (refits && &strategy != similar.strategy) continue;
    Offer offer = strategy.Ask(packed, platform, refits ? similar.refit : nullptr);
    if (!offer.plan) continue;
    Plan plan = Surround(std::move(*offer.plan), copies);
    plan.risk = RiskOf(plan, problem, platform);
    if (plan.workspace_bytes > kMostWorkspaceBytes || (best.plan && !IsBetter(plan, *best.plan)))
      continue;
    best.plan = std::move(plan);
    if (refits) break;
    best.refit = [choices = Choices{copies, &strategy, offer.refit}](const auto&... arguments) {
      return PlanWith(choices, arguments...);
    };
  }
  return best;
}

Offer PlanWith(const Choices& similar, const Problem& problem, const Platform& platform) {
  Problem packed = problem;
  ScatterTask& task = packed.task;
  if (std::none_of(task.dims, task.dims + task.lane_rank, SharesIndices))
    return Offer::Decline("no lanes share their indices");
  // In floating point, because expanded updates can have more bytes than an int64 holds.
  const auto fits = [&](int64_t length) {
    return Real(problem.lane_count()) * Real(length * problem.element_bytes()) <=
           kMostWorkspaceBytes;
  };
  CopyPlan copies;
  const auto add_copy = [&](ScatterPlace ScatterPlaces::* place,
                            const std::vector<OperandAxis>& axes, DType dtype) {
    return AddCopy(copies, similar.copies, place, axes, dtype, platform);
  };
  if (!TargetHasRows(problem)) {
    if (!fits(task.target_length)) return Offer::Decline(kTooLarge);
    const std::vector<OperandAxis> axes = RepackTarget(task);
    if (!add_copy(&ScatterPlaces::input, axes, problem.dtype) ||
        (task.finds_positions && !add_copy(&ScatterPlaces::positions, axes, DType::kInt32)))
      return Offer::Decline(kDoesNotFitUb);
  }
  if (!UpdatesHaveRows(task)) {
    if (!fits(task.update_count)) return Offer::Decline(kTooLarge);
    const std::vector<OperandAxis> axes =
        Repack(task, &ScatterStrides::updates, {{task.update_count, task.axis.updates}});
    if (!add_copy(&ScatterPlaces::updates, axes, problem.dtype))
      return Offer::Decline(kDoesNotFitUb);
  }
  if (copies.empty()) return Offer::Decline("its rows are contiguous");
  return BestAround(similar, problem, WithMergedLanes(packed), copies, platform);
}

}  // namespace

Offer PlanTransposed(const Problem& problem, const Platform& platform) {
  return PlanWith({}, problem, platform);
}

}  // namespace ascend_scatter
