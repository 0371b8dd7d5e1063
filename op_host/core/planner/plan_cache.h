// Keeps planning off the path of a call. A search takes longer than a short call does.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "op_host/core/planner/planner.h"

namespace ascend_scatter {

// Round sizes suit DMA and the sort. If a call loses much by not having them, it needs the decision
// of a class whose sizes are not round either.
enum class Rounding : uint8_t { kAlign, kKeepUnaligned };

// One problem stands for all that are up to a fifth smaller. It is only planned, and never run, so
// its strides need not describe real tensors.
Problem SizeClassOf(Problem problem, Rounding rounding);

// For one thread. A plan never depends on what was planned before.
class PlanCache {
 public:
  std::shared_ptr<const Plan> PlanFor(Problem problem);

 private:
  struct SizeClass {
    Decision decision;
    Estimate estimate;
  };

  Plan PlanNewShape(const Problem& problem);

  Tuning tuning_ = {};  // With which the entries were made.
  std::unordered_map<std::string, std::shared_ptr<const Plan>> plans_;
  std::unordered_map<std::string, std::optional<SizeClass>> size_classes_;
};

}  // namespace ascend_scatter
