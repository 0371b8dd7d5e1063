// Remembers recent plans. A model repeats a few shapes, and planning costs more than launching.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "op_host/core/planner.h"

namespace ascend_scatter {

// For one chip and one thread. The number of cores may differ from call to call.
class PlanCache {
 public:
  std::shared_ptr<const Plan> PlanFor(const Problem& problem, const Platform& platform,
                                      std::optional<Strategy> forced) {
    constexpr size_t kMostPlans = 1024;
    if (forced) return std::make_shared<const Plan>(MakePlan(problem, platform, forced));
    if (plans_.size() == kMostPlans) plans_.clear();
    std::shared_ptr<const Plan>& plan = plans_[KeyOf(problem, platform.vector_cores)];
    if (!plan) plan = std::make_shared<const Plan>(MakePlan(problem, platform));
    return plan;
  }

 private:
  // Padding bytes can only make equal problems look different, which costs a second plan.
  static std::string KeyOf(const Problem& problem, uint32_t cores) {
    std::string key(1, problem.deterministic ? '1' : '0');
    key.append(reinterpret_cast<const char*>(&cores), sizeof(cores));
    key.append(reinterpret_cast<const char*>(&problem.task), sizeof(problem.task));
    key.append(reinterpret_cast<const char*>(problem.lane_axes.data()),
               problem.lane_axes.size() * sizeof(ScatterDim));
    return key;
  }

  std::unordered_map<std::string, std::shared_ptr<const Plan>> plans_;
};

}  // namespace ascend_scatter
