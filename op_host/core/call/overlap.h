// Whether `input` shares memory with itself or with what the kernel reads.
#pragma once

#include "op_host/core/call/call.h"
#include "op_host/core/call/check.h"

namespace ascend_scatter {

// Operands whose overlap with `input` is too costly to decide. The caller copies them first.
struct Copies {
  bool indices;
  bool updates;
  bool sources = false;
  bool weights = false;
};

// Throws ArgumentError where an overlap is certain.
Copies CheckOverlap(const Call& call, const CheckedCall& checked);

}  // namespace ascend_scatter
