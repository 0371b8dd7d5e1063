// Every mutant is compiled into one build, behind a switch that the run sets.
#pragma once

#include <array>
#include <limits>

extern "C" {
[[gnu::visibility("default")]] inline int mutation_active = -1;
[[gnu::visibility("default")]] inline std::array<bool, 4096> mutation_reached = {};
}

namespace mutation {

inline bool Applies(unsigned mutant) {
  mutation_reached.at(mutant) = true;
  return static_cast<int>(mutant) == mutation_active;
}

template <typename T>
T Plus(unsigned mutant, int step, T value) {
  return Applies(mutant) ? static_cast<T>(static_cast<long long>(value) + step) : value;
}

template <typename T>
T Highest(unsigned mutant, T value) {
  return Applies(mutant) ? std::numeric_limits<T>::max() : value;
}

template <typename T>
T Lowest(unsigned mutant, T value) {
  return Applies(mutant) ? std::numeric_limits<T>::lowest() : value;
}

template <typename Interval>
Interval Moved(unsigned mutant, int first_step, int last_step, Interval interval) {
  return {Plus(mutant, first_step, interval.first), Plus(mutant, last_step, interval.last)};
}

}  // namespace mutation
