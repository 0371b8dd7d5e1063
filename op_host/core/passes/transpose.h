// The pass for lanes that share their indices, but are not side by side in memory. The updates, the
// target or both are copied to the workspace so that they are. Any plan can then work on the
// copies, and the target is copied back.
#pragma once

#include <optional>
#include <vector>

#include "op_host/core/passes/copy.h"

namespace ascend_scatter {

struct Transposition {
  Problem packed;  // The problem of the copies.
  std::vector<OperandCopy> copies;
};

// Nothing if there are no such lanes, or if a copy would need too much workspace.
std::optional<Transposition> TranspositionOf(const Problem& problem);

// Puts the launches of `copying` around `plan`, which then works on the copy.
void Surround(Plan& plan, const OperandCopy& copy, const Plan& copying);

}  // namespace ascend_scatter
