// Kernels whose function calls are counted, as those of the real kernels are.
#pragma once

#include "tests/simulator/bench.h"

namespace samples {
namespace {

[[gnu::always_inline]] inline uint32_t Twice(uint32_t number) { return 2 * number; }

}  // namespace

// Ten stores. The variant is how many of them come after a call of the kernel's own.
SAMPLE_KERNEL(timed_function_calls) {
  for (uint32_t i = 0; i < 10; ++i)
    k.a.SetValue(i < static_cast<uint32_t>(k.variant) ? Twice(i) : i, 0);
}

}  // namespace samples
