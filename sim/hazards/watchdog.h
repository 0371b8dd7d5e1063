#pragma once

#include <cstdint>

#include "sim/hazards/fault.h"

namespace sim {

// Stops an endless loop, as a device's timeout does. It counts one core's AscendC calls.
class Watchdog {
 public:
  explicit Watchdog(uint64_t max_calls) : max_calls_(max_calls), calls_left_(max_calls) {}

  void Count(Site site) {
    if (calls_left_-- == 0) Expire(site);
  }

 private:
  [[noreturn, gnu::noinline, gnu::cold]] void Expire(Site site) const {
    Fail(site, kEndless, "the core is still running after ", max_calls_, " calls");
  }

  uint64_t max_calls_;
  uint64_t calls_left_;
};

}  // namespace sim
