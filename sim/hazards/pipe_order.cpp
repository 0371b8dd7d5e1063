#include "sim/hazards/pipe_order.h"

#include <algorithm>

namespace sim {

std::ostream& operator<<(std::ostream& out, Pipe pipe) { return out << kPipeNames[IndexOf(pipe)]; }

std::ostream& operator<<(std::ostream& out, Event event) {
  return out << event.from << '_' << event.to;
}

std::ostream& operator<<(std::ostream& out, const Access& access) {
  return out << access.call << " on pipe " << access.pipe;
}

std::ostream& operator<<(std::ostream& out, Mode mode) {
  return out << (mode == Mode::kRead ? "reads" : "writes");
}

void PipeOrder::FailUnordered(const Access& earlier, Mode earlier_mode, const Access& later,
                              Mode later_mode, Address address) {
  std::ostringstream cure;
  if (earlier.pipe == later.pipe) {
    cure << "PipeBarrier<PIPE_" << later.pipe << ">";
  } else {
    cure << "the flag pair " << Event{earlier.pipe, later.pipe};
  }
  Fail(later.site, kUnordered, later, ' ', later_mode, ' ', address, " while ", earlier, " at ",
       earlier.site, ", which ", earlier_mode, " it, may still be running; put ", cure.str(),
       " between them");
}

void PipeOrder::Barrier(Pipe pipe) {
  timing_->Barrier(pipe);
  finished_[IndexOf(pipe)][IndexOf(pipe)] = serial_;
}

void PipeOrder::BarrierAll() {
  timing_->BarrierAll();
  for (Clock& clock : finished_) clock.fill(serial_);
}

PipeOrder::Flag& PipeOrder::FlagOf(Event event, int id, Site site) {
  auto& flags = flags_[IndexOf(event.from)][IndexOf(event.to)];
  if (id < 0 || id >= kEventIds || !flags[static_cast<size_t>(id)].handed_out) {
    Fail(site, kBadParameter, "flag ", event, " has id ", id,
         ", which came from neither FetchEventID nor AllocEventID");
  }
  return flags[static_cast<size_t>(id)];
}

void PipeOrder::SetFlag(Event event, int id, Site site) {
  Flag& flag = FlagOf(event, id, site);
  if (flag.set_at) {
    Fail(site, kUnpairedFlag, "flag ", event, " id ", id, " is set twice, first at ", flag.set_by,
         ", with no wait between");
  }
  Clock clock = finished_[IndexOf(event.from)];
  clock[IndexOf(event.from)] = serial_;
  flag.set_at = clock;
  flag.set_by = site;
  flag.fires_at_cycle = timing_->SetFlag(event.from);
}

void PipeOrder::WaitFlag(Event event, int id, Site site) {
  Flag& flag = FlagOf(event, id, site);
  if (!flag.set_at) {
    Fail(site, kUnpairedFlag, "pipe ", event.to, " would wait forever for flag ", event, " id ", id,
         ", which is not set");
  }
  Clock& clock = finished_[IndexOf(event.to)];
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
    clock[pipe] = std::max(clock[pipe], (*flag.set_at)[pipe]);
  }
  flag.set_at.reset();
  timing_->WaitFlag(event.to, flag.fires_at_cycle);
}

int PipeOrder::FetchId(Event event, Site site) {
  for (int id = 0; id < kEventIds; ++id) {
    Flag& flag = flags_[IndexOf(event.from)][IndexOf(event.to)][static_cast<size_t>(id)];
    if (flag.reserved_by) continue;
    flag.handed_out = true;
    return id;
  }
  Fail(site, kResourceLimit, "all ", kEventIds, " ids of flag ", event, " are taken");
}

int PipeOrder::ReserveId(Event event, Site site) {
  const int id = FetchId(event, site);
  FlagOf(event, id, site).reserved_by = site;
  return id;
}

void PipeOrder::ReleaseId(Event event, int id, Site site) {
  Flag& flag = FlagOf(event, id, site);
  if (!flag.reserved_by) {
    Fail(site, kUnpairedFlag, "flag ", event, " id ", id, " is released but was not allocated");
  }
  flag.reserved_by.reset();
}

void PipeOrder::RequireNoFlagLeft() const {
  for (size_t from = 0; from < kPipeCount; ++from) {
    for (size_t to = 0; to < kPipeCount; ++to) {
      const Event event = {static_cast<Pipe>(from), static_cast<Pipe>(to)};
      for (size_t id = 0; id < kEventIds; ++id) {
        const Flag& flag = flags_[from][to][id];
        if (flag.set_at) {
          Fail(flag.set_by, kLeftBehind, "flag ", event, " id ", id,
               " is still set at exit and would leak into the next kernel");
        }
        if (flag.reserved_by) {
          Fail(*flag.reserved_by, kUnpairedFlag, "flag ", event, " id ", id, " is never released");
        }
      }
    }
  }
}

}  // namespace sim
