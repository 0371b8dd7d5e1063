// Flags, barriers, traps, block ids and the control register.
#pragma once

#include <cstdint>
#include <sstream>

#include "sim/core.h"

enum pipe_t : uint8_t { PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3, PIPE_ALL };

inline int64_t get_ctrl() { return static_cast<int64_t>(sim::Core::Current().control().bits()); }

inline void set_ctrl(uint64_t config, sim::Site site = sim::Site::Here()) {
  sim::Core::Current().control().Write(config, site);
}

namespace AscendC {

using TEventID = int8_t;

// The first hexadecimal digit is the pipe that sets the flag, and the second is the pipe that
// waits.
enum class HardEvent : uint8_t {
  S_V = 0x01,
  S_MTE2 = 0x02,
  S_MTE3 = 0x03,
  V_S = 0x10,
  V_MTE2 = 0x12,
  V_MTE3 = 0x13,
  MTE2_S = 0x20,
  MTE2_V = 0x21,
  MTE2_MTE3 = 0x23,
  MTE3_S = 0x30,
  MTE3_V = 0x31,
  MTE3_MTE2 = 0x32,
};

}  // namespace AscendC

namespace sim {

constexpr Event EventOf(AscendC::HardEvent event) {
  const auto digits = static_cast<unsigned>(event);
  return {static_cast<Pipe>(digits >> 4U), static_cast<Pipe>(digits & 0xFU)};
}

inline int UnreservedId(AscendC::HardEvent event, int32_t id, Site site) {
  if (id == 6 || id == 7) {
    Fail(site, kBadParameter, "flag ", EventOf(event), " has id ", id,
         ", which the system reserves");
  }
  return id;
}

}  // namespace sim

namespace AscendC {

template <HardEvent event>
void SetFlag(int32_t eventID, sim::Site site = sim::Site::Here()) {
  sim::Core::Enter(site).order().SetFlag(sim::EventOf(event),
                                         sim::UnreservedId(event, eventID, site), site);
}

template <HardEvent event>
void WaitFlag(int32_t eventID, sim::Site site = sim::Site::Here()) {
  sim::Core::Enter(site).order().WaitFlag(sim::EventOf(event),
                                          sim::UnreservedId(event, eventID, site), site);
}

template <pipe_t pipe>
void PipeBarrier(sim::Site site = sim::Site::Here()) {
  static_assert(pipe != PIPE_S, "PipeBarrier<PIPE_S> is illegal: hardware orders the scalar pipe");
  if constexpr (pipe == PIPE_ALL) {
    sim::Core::Enter(site).order().BarrierAll();
  } else {
    sim::Core::Enter(site).order().Barrier(static_cast<sim::Pipe>(pipe));
  }
}

template <bool isAIVOnly = true>
void SyncAll(sim::Site site = sim::Site::Here()) {
  static_assert(isAIVOnly, "with no cube core, SyncAll<false> would wait for ever");
  sim::AwaitAllCores(site);
}

inline void Trap(sim::Site site = sim::Site::Here()) {
  std::ostringstream message;
  message << site << ": the kernel called Trap()";
  throw sim::Trapped(message.str());
}

inline int64_t GetBlockIdx() { return sim::Core::Current().id(); }
inline int64_t GetBlockNum() { return sim::Core::Current().core_count(); }

}  // namespace AscendC
