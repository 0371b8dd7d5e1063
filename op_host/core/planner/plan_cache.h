// Keeps planning off the path of a call. A search takes 50 to 300 us, and a short call takes less.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "op_host/core/planner/planner.h"

namespace ascend_scatter {

// Round sizes suit DMA and the sort. If a call loses much by not having them, it needs the choices
// of a class whose sizes are not round either.
enum class Rounding : uint8_t { kAlign, kKeepUnaligned };

// One problem stands for all that are up to a fifth smaller. It is only planned, and never run, so
// its strides need not describe real tensors.
Problem SizeClassOf(Problem problem, Rounding rounding);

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
