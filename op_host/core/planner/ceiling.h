// The ceiling is the most that a call should take, whatever its indices hold. It follows from the
// call's sizes alone. docs/performance.md gives the formula.
#pragma once

#include <algorithm>
#include <cstdint>

#include "op_host/core/planner/estimate.h"
#include "op_host/core/planner/plan.h"
#include "op_host/core/planner/problem.h"

namespace ascend_scatter {

inline constexpr double kFarOverCeiling = 3;
// A call that also finds positions may take this many times as long.
inline constexpr double kCeilingWithPositions = 1.5;

inline double CeilingUs(const Problem& problem, const Platform& platform) {
  const ScatterTask& task = problem.task;
  double indices = task.update_count;
  for (uint32_t axis = 0; axis < task.lane_rank; ++axis) {
    if (task.dims[axis].strides.indices != 0) indices *= Real(task.dims[axis].extent);
  }
  const double updates = Real(problem.lane_count()) * task.update_count;
  const double element_bytes = Real(problem.element_bytes());
  const double update_us = updates * element_bytes / price::kGmBytesPerUs;
  const double target_us =
      Real(problem.lane_count()) * task.target_length * element_bytes / price::kGmBytesPerUs;
  const double cycle_us = 1 / Real(int64_t{platform.vector_cores} * platform.clock_mhz);
  const double reading = 20 + 2 * (indices * task.index_bytes / price::kGmBytesPerUs + update_us);
  const bool is_int64 = problem.element_bytes() > kWordBytes;
  if (indices == updates) {
    return reading + (is_int64 ? 60 : 30) * indices * cycle_us +
           std::min(3 * target_us, 130 * indices * cycle_us);
  }
  const ScatterStrides row = problem.inner().strides;
  const bool by_element = is_int64 || row.input != 1 || row.updates > 1;
  return reading + 4 * std::min(target_us, update_us) +
         (100 * indices + (by_element ? 8 * updates : 0)) * cycle_us;
}

inline Risk RiskOf(const Plan& plan, const Problem& problem, const Platform& platform) {
  const double limit =
      CeilingUs(problem, platform) * (problem.task.finds_positions ? kCeilingWithPositions : 1);
  const double ratio = (plan.estimated_us + plan.one_index_extra_us) / limit;
  return ratio <= 1                 ? Risk::kNone
         : ratio <= kFarOverCeiling ? Risk::kOverCeiling
                                    : Risk::kFarOverCeiling;
}

}  // namespace ascend_scatter
