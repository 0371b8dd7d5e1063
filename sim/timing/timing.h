// One core's modelled time: a clock for each pipe. S issues work in program order, and flags and
// barriers carry time from one pipe to another.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "chip/prices.h"
#include "sim/pipe.h"
#include "sim/timing/function_calls.h"

namespace sim {

struct Activity {
  Pipe pipe;
  const char* call;
  double start_cycle;
  double cycles;
};

// Adds up the cost of scalar accesses to UB. The price of a store includes a few of the loads just
// before it. So a load is charged at once, and refunded if such a store follows.
class ScalarAccesses {
 public:
  explicit ScalarAccesses(const chip::Prices& prices) : prices_(prices) { loaded_.fill(kNoLoad); }

  void Load(uint32_t address) {
    Push(address);
    unpaid_ |= 1U;
    cycles_ += prices_.scalar_load;
  }

  void Store(uint32_t address) {
    uint32_t matches = 0;
    for (const uint32_t loaded : loaded_) matches += loaded == address ? 1 : 0;
    cycles_ += matches != 0 ? prices_.scalar_update : prices_.scalar_store;
    // Refunds the oldest loads first, since only the last 32 accesses are remembered.
    for (int left = matches != 0 ? chip::kLoadsPaidByUpdate : chip::kLoadsPaidByStore;
         left > 0 && unpaid_ != 0; --left) {
      unpaid_ ^= 0x80000000U >> __builtin_clz(unpaid_);
      cycles_ -= prices_.scalar_load;
    }
    Push(kNoLoad);
  }

  // The cycles since the last call. Negative if more was refunded than charged in that time.
  double TakeCycles() {
    const double cycles = cycles_;
    cycles_ = 0;
    return cycles;
  }

 private:
  static constexpr uint32_t kNoLoad = UINT32_MAX;

  void Push(uint32_t address) {
    loaded_[next_++ % loaded_.size()] = address;
    unpaid_ <<= 1U;
  }

  const chip::Prices& prices_;
  std::array<uint32_t, 32> loaded_{};
  uint64_t next_ = 0;
  uint32_t unpaid_ = 0;  // Bit k is set if the load k accesses ago has not been refunded.
  double cycles_ = 0;
};

struct CoreTime {
  double cycles = 0;
  uint64_t function_calls = 0;
  std::array<double, kPipeCount> busy_cycles{};
  std::vector<Activity> timeline;
};

class Timing {
 public:
  Timing(const chip::Prices& prices, bool traces)
      : prices_(prices), traces_(traces), scalar_(prices) {}

  const chip::Prices& prices() const { return prices_; }
  ScalarAccesses& scalar() { return scalar_; }

  // The pipe is busy for `cycles`, and the result is ready `latency` cycles after that.
  void Run(Pipe pipe, const char* call, double cycles, double latency = 0);

  // Charges pipe S for issuing an instruction, and returns the cycle at which that ends.
  double Issue(double cycles);
  double Issue() { return Issue(prices_.issue); }

  // Returns the cycle at which the flag becomes set.
  double SetFlag(Pipe pipe);
  void WaitFlag(Pipe pipe, double fires);
  void Barrier(Pipe pipe);
  void BarrierAll();

  CoreTime Finish();

 private:
  void SpendOnScalar(double cycles);
  void Hold(Pipe pipe, double until);
  void Note(Pipe pipe, const char* call, double start, double cycles);

  const chip::Prices& prices_;
  bool traces_;
  ScalarAccesses scalar_;
  std::array<double, kPipeCount> free_{};  // When each pipe can start more work.
  std::array<double, kPipeCount> done_{};  // When all its work so far has finished.
  uint64_t calls_charged_ = function_calls;
  double scalar_held_until_ = 0;
  bool vector_has_waited_ = false;
  size_t last_scalar_ = SIZE_MAX;  // Where the latest scalar activity is in the timeline.
  CoreTime time_;
};

}  // namespace sim
