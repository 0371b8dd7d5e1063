#pragma once

#include <cstdint>
#include <ostream>
#include <sstream>
#include <stdexcept>

#include "sim/hazards/site.h"

namespace sim {

// Something that real hardware would refuse, hang on or get silently wrong.
class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The kernel has called Trap(). That is no bug in it, but its launch fails.
class Trapped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr const char* kOutOfBounds = "out of bounds";
inline constexpr const char* kMisaligned = "misaligned";
inline constexpr const char* kBadParameter = "bad parameter";
inline constexpr const char* kPoison = "poisoned data";
inline constexpr const char* kUnordered = "missing synchronisation";
inline constexpr const char* kUnpairedFlag = "unpaired flag";
inline constexpr const char* kQueueMisuse = "queue misuse";
inline constexpr const char* kResourceLimit = "resource limit";
inline constexpr const char* kUnlikePlan = "allocation unlike the plan";
inline constexpr const char* kLeftBehind = "state left behind";
inline constexpr const char* kEndless = "endless loop";
inline constexpr const char* kMissedBarrier = "missed barrier";
inline constexpr const char* kRace = "race between cores";
inline constexpr const char* kNotModelled = "not modelled";

struct Address {
  const char* space;
  uint64_t value;
};

inline Address UbAddress(uint64_t value) { return {"UB", value}; }
inline Address GmAddress(uint64_t value) { return {"GM", value}; }

inline std::ostream& operator<<(std::ostream& out, Address address) {
  return out << address.space << " 0x" << std::hex << address.value << std::dec;
}

template <typename... Parts>
[[noreturn, gnu::noinline, gnu::cold]] void Fail(Site site, const char* kind,
                                                 const Parts&... parts) {
  std::ostringstream message;
  message << site << ": " << kind << ": ";
  (message << ... << parts);
  throw Fault(message.str());
}

}  // namespace sim
