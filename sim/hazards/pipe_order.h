#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ostream>

#include "sim/hazards/fault.h"
#include "sim/pipe.h"
#include "sim/timing/timing.h"

namespace sim {

struct Event {
  Pipe from;
  Pipe to;
};

// One issued instruction. Serial numbers rise in program order, and 0 means "none yet".
struct Access {
  const char* call = "";
  Site site = kNowhere;
  uint64_t serial = 0;
  Pipe pipe = Pipe::S;
};

// The last accesses to a piece of memory on this core. Only each pipe's latest read is kept,
// because a flag or a barrier that waits for it also waits for all of that pipe's earlier work.
struct History {
  Access write;
  std::array<Access, kPipeCount> reads;
};

enum class Mode : uint8_t { kRead, kWrite };

std::ostream& operator<<(std::ostream& out, Pipe pipe);
std::ostream& operator<<(std::ostream& out, Event event);
std::ostream& operator<<(std::ostream& out, const Access& access);
std::ostream& operator<<(std::ostream& out, Mode mode);

// The order that one core's flags and barriers guarantee. The simulator runs instructions in
// program order, so the values are right even if a flag is missing. Hazards are therefore found
// from this record, and never from the values.
class PipeOrder {
 public:
  static constexpr int kEventIds = 8;

  explicit PipeOrder(Timing& timing) : timing_(&timing) {}

  Access Issue(const char* call, Pipe pipe, Site site) { return {call, site, ++serial_, pipe}; }

  bool HasFinished(const Access& access, Pipe as_seen_by) const {
    return access.serial <= finished_[IndexOf(as_seen_by)][IndexOf(access.pipe)];
  }

  // Adds `access` to `history`, unless it conflicts with an access that may still be running.
  void Record(History& history, const Access& access, Mode mode, Address address) const {
    RequireOrdered(history.write, Mode::kWrite, access, mode, address);
    if (mode == Mode::kRead) {
      history.reads[IndexOf(access.pipe)] = access;
      return;
    }
    for (const Access& read : history.reads) {
      RequireOrdered(read, Mode::kRead, access, mode, address);
    }
    history.write = access;
  }

  void Barrier(Pipe pipe);
  void BarrierAll();
  void SetFlag(Event event, int id, Site site);
  void WaitFlag(Event event, int id, Site site);

  int FetchId(Event event, Site site);
  int ReserveId(Event event, Site site);
  void ReleaseId(Event event, int id, Site site);

  void RequireNoFlagLeft() const;

 private:
  // For each pipe, the last serial that is known to have finished on it.
  using Clock = std::array<uint64_t, kPipeCount>;

  struct Flag {
    std::optional<Clock> set_at;
    Site set_by = kNowhere;
    double fires_at_cycle = 0;
    bool handed_out = false;
    std::optional<Site> reserved_by;
  };

  void RequireOrdered(const Access& earlier, Mode earlier_mode, const Access& later,
                      Mode later_mode, Address address) const {
    const bool finished = HasFinished(earlier, later.pipe);
    const bool both_scalar = earlier.pipe == Pipe::S && later.pipe == Pipe::S;
    if (!finished && !both_scalar && earlier.serial != later.serial) {
      FailUnordered(earlier, earlier_mode, later, later_mode, address);
    }
  }

  [[noreturn]] static void FailUnordered(const Access& earlier, Mode earlier_mode,
                                         const Access& later, Mode later_mode, Address address);
  Flag& FlagOf(Event event, int id, Site site);

  Timing* timing_;
  uint64_t serial_ = 0;
  std::array<Clock, kPipeCount> finished_{};
  std::array<std::array<std::array<Flag, kEventIds>, kPipeCount>, kPipeCount> flags_{};
};

}  // namespace sim
