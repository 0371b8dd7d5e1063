// The cycles of one vector step on `words`, with the barrier that ends it.
#pragma once

#include <cmath>

#include "op_host/core/planner/estimate.h"
#include "op_kernel/contract/ub.h"

namespace ascend_scatter {

// For an instruction with no barrier after it.
inline double InstructionCycles(const price::Vector& price, double words) {
  return price.ForRepeats(std::ceil(words / kRepeatWords));
}

inline double StepCycles(const price::Vector& price, double words) {
  return InstructionCycles(price, words) + price::kExpected.after_barrier;
}

// Fill, Offset, Scale, AtMost, the shifts and the conversions.
inline double OneInputCycles(double words) { return StepCycles(price::kOneInput, words); }
// AddWords, and combining two vectors.
inline double TwoInputCycles(double words) { return StepCycles(price::kTwoInputs, words); }
inline double MarkCycles(double words) { return StepCycles(price::kCompare, words); }
inline double GatherCycles(double words) { return StepCycles(price::kGather32, words); }

inline double ReplaceMarkedCycles(double words) {
  return price::kStepsBeforeSelect * OneInputCycles(1) + TwoInputCycles(words);
}

// Pipe S waits for the count, so pipe V is idle while S issues a barrier and the next call.
inline double CompactCycles(double words) {
  return StepCycles(price::kGatherMask, words) + price::kIssue + price::kExpected.vector_issue;
}

}  // namespace ascend_scatter
