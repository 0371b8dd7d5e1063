// Counts a kernel's function calls, which stand for its own scalar instructions. With
// -finstrument-functions, g++ starts every function with a call to the first hook below. It does so
// before it optimises, so the count is the same on every machine.
#pragma once

#include <cstdint>

namespace sim {

inline thread_local uint64_t function_calls = 0;

}  // namespace sim

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
[[gnu::used]] inline void __cyg_profile_func_enter(void* /*function*/, void* /*caller*/) {
  ++sim::function_calls;
}
[[gnu::used]] inline void __cyg_profile_func_exit(void* /*function*/, void* /*caller*/) {}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
