// Every mutant is compiled into one build, behind a switch that the run sets. While none is set,
// each switch notes the situations in which it would have changed something. A switch is not
// the kernel's own scalar work, so none is instrumented.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

extern "C" {
[[gnu::visibility("default")]] inline int mutation_active = -1;
[[gnu::visibility("default")]] inline int mutation_previous = -1;
// For each mutant, one flag per hash of a situation. survey.py knows the length of a row.
[[gnu::visibility("default")]] inline std::array<std::array<bool, 256>, 4096> mutation_seen = {};
}

namespace mutation {

enum class Aspect : uint8_t { kPlace, kSwitchBefore, kSwitchAfter, kValue };

[[gnu::no_instrument_function]] inline void Note(unsigned mutant, Aspect aspect, uint64_t detail) {
  const uint64_t situation = detail << 2U | static_cast<uint64_t>(aspect);
  mutation_seen.at(mutant)[situation * 0x9E3779B97F4A7C15 >> 56U] = true;
}

// The caller's address tells one instantiation of a template from another. It is taken from this
// function's own address, so that it is the same in every process.
[[gnu::noinline, gnu::no_instrument_function]] inline bool Applies(unsigned mutant) {
  if (mutation_active >= 0) return static_cast<int>(mutant) == mutation_active;
  Note(mutant, Aspect::kPlace,
       reinterpret_cast<uintptr_t>(__builtin_return_address(0)) -
           reinterpret_cast<uintptr_t>(&Applies));
  if (mutation_previous >= 0) {
    const auto previous = static_cast<unsigned>(mutation_previous);
    Note(mutant, Aspect::kSwitchBefore, previous);
    Note(previous, Aspect::kSwitchAfter, mutant);
  }
  mutation_previous = static_cast<int>(mutant);
  return false;
}

[[gnu::no_instrument_function]] inline bool Forced(unsigned mutant, bool forced, bool condition) {
  return condition != forced && Applies(mutant) ? forced : condition;
}

template <typename T>
[[gnu::no_instrument_function]] T Replaced(unsigned mutant, T replacement, T value) {
  if (mutation_active < 0) Note(mutant, Aspect::kValue, static_cast<uint64_t>(value) % 64);
  return Applies(mutant) ? replacement : value;
}

template <typename T>
[[gnu::no_instrument_function]] T Plus(unsigned mutant, int step, T value) {
  return Replaced(mutant, static_cast<T>(static_cast<long long>(value) + step), value);
}

template <typename T>
[[gnu::no_instrument_function]] T Highest(unsigned mutant, T value) {
  return Replaced(mutant, std::numeric_limits<T>::max(), value);
}

template <typename T>
[[gnu::no_instrument_function]] T Lowest(unsigned mutant, T value) {
  return Replaced(mutant, std::numeric_limits<T>::lowest(), value);
}

template <typename Interval>
[[gnu::no_instrument_function]] Interval Moved(unsigned mutant, int first_step, int last_step,
                                               Interval interval) {
  return {Plus(mutant, first_step, interval.first), Plus(mutant, last_step, interval.last)};
}

}  // namespace mutation
