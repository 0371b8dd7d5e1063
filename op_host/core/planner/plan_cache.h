// Keeps planning off the path of a call. A search takes 50 to 300 us, and a short call takes less.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "op_host/core/planner/planner.h"

namespace ascend_scatter {

// For one thread. A plan never depends on what was planned before.
class PlanCache {
 public:
  std::shared_ptr<const Plan> PlanFor(Problem problem, const Platform& platform);

 private:
  Plan PlanNewShape(const Problem& problem, const Platform& platform);

  std::unordered_map<std::string, std::shared_ptr<const Plan>> plans_;
  std::unordered_map<std::string, std::vector<Choice>> choices_;  // For each size class.
};

}  // namespace ascend_scatter
