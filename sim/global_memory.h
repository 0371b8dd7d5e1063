#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "sim/pipe_order.h"

namespace sim {

// Host memory that a launch may treat as GM.
struct Region {
  const char* name;
  uintptr_t begin;
  uint64_t bytes;
  bool writable;
};

struct GmAccess {
  uint32_t core;
  Access access;
  Mode mode;
  uintptr_t address;
  uint64_t bytes;
};

// GM for one launch. Nothing orders two cores within a launch, so any two that touch one byte, one
// of them writing, race; the records show that whichever core ran first.
class GlobalMemory {
 public:
  GlobalMemory(std::vector<Region> regions, bool checks);

  void Touch(const GmAccess& touch, const PipeOrder& order);
  double priced_bytes() const { return priced_bytes_; }

 private:
  // A run of bytes that have all been touched alike.
  struct Segment {
    uintptr_t end;
    uint32_t core;  // The latest to touch it, whose accesses `history` holds.
    History history;
    uint32_t other_core = 0;  // An earlier core that read it, if `other_read` has a serial.
    Access other_read;
  };

  void RequireInBounds(const GmAccess& touch) const;
  bool MayBeWritten(const GmAccess& touch) const;
  void SplitAt(uintptr_t address);
  static void Record(Segment& segment, uintptr_t begin, const GmAccess& touch,
                     const PipeOrder& order);

  std::vector<Region> regions_;
  bool checks_;
  double priced_bytes_ = 0;
  std::map<uintptr_t, Segment> segments_;
};

}  // namespace sim
