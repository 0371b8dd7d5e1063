#include "sim/pipe_order.h"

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
  Fail(kUnordered, later, ' ', later_mode, ' ', address, " while an earlier ", earlier, ", which ",
       earlier_mode, " it, may still be running; put ", cure.str(), " between them");
}

void PipeOrder::Barrier(Pipe pipe) {
  timing_->Barrier(pipe);
  finished_[IndexOf(pipe)][IndexOf(pipe)] = serial_;
}

void PipeOrder::BarrierAll() {
  timing_->BarrierAll();
  for (Clock& clock : finished_) clock.fill(serial_);
}

PipeOrder::Flag& PipeOrder::FlagOf(Event event, int id) {
  if (id < 0 || id >= kEventIds) {
    Fail(kBadParameter, "flag ", event, " has id ", id, ", outside 0 to ", kEventIds - 1);
  }
  return flags_[IndexOf(event.from)][IndexOf(event.to)][static_cast<size_t>(id)];
}

void PipeOrder::SetFlag(Event event, int id) {
  Flag& flag = FlagOf(event, id);
  if (flag.set_at) {
    Fail(kUnpairedFlag, "flag ", event, " id ", id, " is set twice with no wait between");
  }
  Clock clock = finished_[IndexOf(event.from)];
  clock[IndexOf(event.from)] = serial_;
  flag.set_at = clock;
  flag.fires_at_cycle = timing_->SetFlag(event.from);
}

void PipeOrder::WaitFlag(Event event, int id) {
  Flag& flag = FlagOf(event, id);
  if (!flag.set_at) {
    Fail(kUnpairedFlag, "pipe ", event.to, " would wait forever for flag ", event, " id ", id,
         ", which is not set");
  }
  Clock& clock = finished_[IndexOf(event.to)];
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
    clock[pipe] = std::max(clock[pipe], (*flag.set_at)[pipe]);
  }
  flag.set_at.reset();
  timing_->WaitFlag(event.to, flag.fires_at_cycle);
}

int PipeOrder::LowestFreeId(Event event) {
  for (int id = 0; id < kEventIds; ++id) {
    if (!FlagOf(event, id).reserved) return id;
  }
  Fail(kResourceLimit, "all ", kEventIds, " ids of flag ", event, " are taken");
}

int PipeOrder::ReserveId(Event event) {
  const int id = LowestFreeId(event);
  FlagOf(event, id).reserved = true;
  return id;
}

void PipeOrder::ReleaseId(Event event, int id) {
  Flag& flag = FlagOf(event, id);
  if (!flag.reserved) {
    Fail(kUnpairedFlag, "flag ", event, " id ", id, " is released but was not allocated");
  }
  flag.reserved = false;
}

void PipeOrder::RequireNoFlagLeft() const {
  for (size_t from = 0; from < kPipeCount; ++from) {
    for (size_t to = 0; to < kPipeCount; ++to) {
      for (size_t id = 0; id < kEventIds; ++id) {
        if (flags_[from][to][id].set_at) {
          Fail(kUnpairedFlag, "flag ", Event{static_cast<Pipe>(from), static_cast<Pipe>(to)},
               " id ", id, " is still set at exit and would leak into the next kernel");
        }
      }
    }
  }
}

}  // namespace sim
