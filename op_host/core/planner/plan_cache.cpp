#include "op_host/core/planner/plan_cache.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

namespace ascend_scatter {
namespace {

constexpr size_t kMostEntries = 1024;
// The host can search for the plan of a longer call while the device works.
constexpr double kShortCallUs = 100;
// A smaller problem that takes longer than its size class differs from it, for example in
// alignment.
constexpr double kMostLoss = 1.03;

std::string KeyOf(const Problem& problem) {
  const Platform& platform = problem.platform();
  const ScatterTask& task = problem.task;
  const Tuples& tuples = problem.tuples;
  const std::array<uint32_t, 27> options = {static_cast<uint32_t>(problem.dtype),
                                            static_cast<uint32_t>(task.reduction),
                                            task.include_self,
                                            task.wraps,
                                            task.traps,
                                            task.scalar_updates,
                                            task.scaled,
                                            task.finds_positions,
                                            task.index_bytes,
                                            task.lane_rank,
                                            task.split_rank,
                                            task.gathering.index_bytes,
                                            task.gathering.wraps,
                                            task.gathering.traps,
                                            static_cast<uint32_t>(task.gathering.weights),
                                            problem.deterministic,
                                            problem.ascending,
                                            tuples.depth,
                                            tuples.index_bytes,
                                            tuples.wraps,
                                            tuples.traps,
                                            platform.vector_cores,
                                            platform.clock_mhz,
                                            platform.ub_bytes,
                                            platform.disabled_strategies,
                                            platform.absent_kernels,
                                            platform.joins_launches};
  std::string key;
  key.reserve(sizeof(options) + sizeof(task) + sizeof(tuples));
  const auto append = [&](const auto* first, size_t count) {
    key.append(reinterpret_cast<const char*>(first), count * sizeof(*first));
  };
  append(options.data(), options.size());
  append(&task.update_count, 1);
  append(&task.target_length, 1);
  append(&task.axis, 1);
  append(task.dims, size_t{task.lane_rank} + task.split_rank);
  append(tuples.extents.data(), tuples.depth);
  return key;
}

template <typename Value, typename Make>
const Value& Remembered(std::unordered_map<std::string, Value>& entries, std::string key,
                        const Make& make) {
  if (const auto found = entries.find(key); found != entries.end()) return found->second;
  if (entries.size() == kMostEntries) entries.clear();
  return entries.emplace(std::move(key), make()).first->second;
}

// To the next number that has at most three significant bits, or one less.
template <typename Size>
void RoundUpSize(Size& size, Rounding rounding) {
  Size step = 1;
  while (size / 8 >= step) step *= 2;
  if (size > std::numeric_limits<Size>::max() / 4) return;
  const bool stays_unaligned =
      rounding == Rounding::kKeepUnaligned && size % std::min<int64_t>(step, kBlockBytes) != 0;
  size = CheckedCast<Size>(RoundUp(size, step) - (stays_unaligned ? 1 : 0));
}

void RoundUpStrides(ScatterStrides& strides, Rounding rounding) {
  for (int64_t* stride : {&strides.input, &strides.indices, &strides.updates})
    RoundUpSize(*stride, rounding);
}

// No call that reads this much is short, so it needs no size class.
bool MayBeShort(const Problem& problem) {
  return Real(problem.lane_count()) * Real(problem.update_count()) <
         kShortCallUs * problem.costs().gm_bytes_per_us;
}

void SetNumbers(TransposeTiling& /*tiling*/, ScatterNumbers /*numbers*/) {}
void SetNumbers(FlattenTiling& /*tiling*/, ScatterNumbers /*numbers*/) {}
template <typename Tiling>
void SetNumbers(Tiling& tiling, ScatterNumbers numbers) {
  tiling.task.numbers = numbers;
}

}  // namespace

Problem SizeClassOf(Problem problem, Rounding rounding) {
  ScatterTask& task = problem.task;
  RoundUpSize(task.update_count, rounding);
  if (task.split_rank == 0) RoundUpSize(task.target_length, rounding);
  RoundUpStrides(task.axis, rounding);
  for (uint32_t axis = 0; axis < task.lane_rank; ++axis) {
    RoundUpSize(task.dims[axis].extent, rounding);
    RoundUpStrides(task.dims[axis].strides, rounding);
  }
  problem.tuples.extents = {};
  return problem;
}

std::shared_ptr<const Plan> PlanCache::PlanFor(Problem problem) {
  const Tuning& tuning = problem.platform().tuning;
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): other bits only empty the cache.
  if (std::memcmp(&tuning, &tuning_, sizeof(tuning)) != 0) {
    *this = {};
    tuning_ = tuning;
  }
  const ScatterNumbers numbers = std::exchange(problem.task.numbers, {});
  const std::shared_ptr<const Plan>& plan = Remembered(
      plans_, KeyOf(problem), [&] { return std::make_shared<const Plan>(PlanNewShape(problem)); });
  if (numbers.bits == 0) return plan;
  auto own = std::make_shared<Plan>(*plan);
  for (ScatterLaunch& launch : own->launches)
    WithTiling(launch, [&](auto& tiling) { SetNumbers(tiling, numbers); });
  return own;
}

Plan PlanCache::PlanNewShape(const Problem& problem) {
  if (!MayBeShort(problem)) return RequireBestPlan(problem);
  for (const Rounding rounding : {Rounding::kAlign, Rounding::kKeepUnaligned}) {
    const Problem rounded = SizeClassOf(problem, rounding);
    const std::optional<SizeClass>& size_class = Remembered(size_classes_, KeyOf(rounded), [&] {
      const std::optional<Plan> plan = BestPlan(rounded);
      return plan ? std::optional(SizeClass{plan->decision, plan->estimate}) : std::nullopt;
    });
    if (!size_class || size_class->estimate.even_us > kShortCallUs) break;
    std::optional<Plan> plan = Build(problem, size_class->decision);
    if (plan && HasAllKernels(problem.platform(), *plan) &&
        plan->estimate.rank_us() <= kMostLoss * size_class->estimate.rank_us())
      return std::move(*plan);
  }
  return RequireBestPlan(problem);
}

}  // namespace ascend_scatter
