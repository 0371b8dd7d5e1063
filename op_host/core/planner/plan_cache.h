// Remembers recent plans. A model repeats a few shapes, and planning costs more than launching.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>

#include "op_host/core/planner/planner.h"

namespace ascend_scatter {

// For one thread.
class PlanCache {
 public:
  std::shared_ptr<const Plan> PlanFor(const Problem& problem, const Platform& platform) {
    constexpr size_t kMostPlans = 1024;
    if (plans_.size() == kMostPlans) plans_.clear();
    std::shared_ptr<const Plan>& plan = plans_[KeyOf(problem, platform)];
    if (!plan) plan = std::make_shared<const Plan>(CheapestPlan(problem, platform));
    return plan;
  }

 private:
  static std::string KeyOf(const Problem& problem, const Platform& platform) {
    const std::array<uint32_t, 9> rest = {static_cast<uint32_t>(problem.dtype),
                                          problem.deterministic,
                                          problem.ascending,
                                          platform.vector_cores,
                                          platform.clock_mhz,
                                          platform.ub_bytes,
                                          problem.tuples.depth,
                                          problem.tuples.index_bytes,
                                          problem.tuples.wraps};
    std::string key(reinterpret_cast<const char*>(&problem.task), sizeof(problem.task));
    key.append(reinterpret_cast<const char*>(problem.tuples.extents.data()),
               problem.tuples.depth * sizeof(int32_t));
    return key.append(reinterpret_cast<const char*>(rest.data()), sizeof(rest));
  }

  std::unordered_map<std::string, std::shared_ptr<const Plan>> plans_;
};

}  // namespace ascend_scatter
