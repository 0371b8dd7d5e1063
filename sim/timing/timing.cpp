#include "sim/timing/timing.h"

#include <cmath>
#include <utility>

namespace sim {
namespace {

constexpr size_t kS = IndexOf(Pipe::S);
// About as many as a trace viewer opens comfortably.
constexpr size_t kMaxActivities = 500000;

}  // namespace

void Timing::Run(Pipe pipe, const char* call, double cycles, double latency) {
  const size_t index = IndexOf(pipe);
  const double start =
      std::max(Issue(pipe == Pipe::V ? prices_.vector_issue : prices_.issue), free_[index]);
  if (pipe == Pipe::V && std::exchange(vector_has_waited_, false)) cycles += prices_.after_barrier;
  free_[index] = start + cycles;
  done_[index] = std::max(done_[index], free_[index] + latency);
  Note(pipe, call, start, cycles);
}

double Timing::SetFlag(Pipe pipe) {
  const double issued = Issue();
  return std::max({issued, free_[IndexOf(pipe)], done_[IndexOf(pipe)]});
}

void Timing::WaitFlag(Pipe pipe, double fires) {
  Issue();
  Hold(pipe, fires);
}

void Timing::Barrier(Pipe pipe) { WaitFlag(pipe, done_[IndexOf(pipe)]); }

void Timing::BarrierAll() {
  const double drained = std::max(Issue(), *std::max_element(done_.begin(), done_.end()));
  for (const Pipe pipe : {Pipe::S, Pipe::V, Pipe::MTE2, Pipe::MTE3}) Hold(pipe, drained);
}

CoreTime Timing::Finish() {
  SpendOnScalar(0);
  time_.cycles = std::max(free_[kS], *std::max_element(done_.begin(), done_.end()));
  return std::move(time_);
}

double Timing::Issue(double cycles) {
  SpendOnScalar(cycles);
  return free_[kS];
}

// A store may refund the cost of earlier loads; see ScalarAccesses. That never moves the clock to
// before the end of the last wait, since a load before the wait overlapped with it anyway.
void Timing::SpendOnScalar(double cycles) {
  const double start = free_[kS];
  const double accesses = scalar_.TakeCycles() * prices_.scalar_factor;
  const uint64_t calls = function_calls - calls_charged_;
  calls_charged_ += calls;
  time_.function_calls += calls;
  cycles += static_cast<double>(calls) * prices_.function_call;
  free_[kS] = std::max(start + accesses, scalar_held_until_) + cycles;
  Note(Pipe::S, "scalar", start, free_[kS] - start);
}

void Timing::Hold(Pipe pipe, double until) {
  double& clock = free_[IndexOf(pipe)];
  if (pipe == Pipe::S && until > clock) scalar_held_until_ = until;
  clock = std::max(clock, until);
  if (pipe == Pipe::V) vector_has_waited_ = true;
}

void Timing::Note(Pipe pipe, const char* call, double start, double cycles) {
  time_.busy_cycles[IndexOf(pipe)] += cycles;
  if (!traces_ || time_.timeline.size() == kMaxActivities) return;
  if (pipe == Pipe::S) {
    // Scalar steps with no wait between them are joined into one activity.
    if (last_scalar_ < time_.timeline.size()) {
      Activity& last = time_.timeline[last_scalar_];
      if (std::abs(last.start_cycle + last.cycles - start) < 1e-3) {
        last.cycles += cycles;
        return;
      }
    }
    last_scalar_ = time_.timeline.size();
  }
  time_.timeline.push_back({pipe, call, start, cycles});
}

}  // namespace sim
