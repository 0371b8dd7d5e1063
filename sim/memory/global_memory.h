#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "sim/hazards/pipe_order.h"

namespace sim {

// Host memory that a launch may treat as GM.
struct Region {
  const char* name;
  uintptr_t begin;
  uint64_t bytes;
  bool writable;
  // For a workspace: which of its bits are poisoned, from one launch to the next. The caller owns
  // these bytes, one for each of the region's. Elsewhere all is defined, and poison may not go.
  uint8_t* poison = nullptr;
};

inline std::vector<uint8_t> AllPoisoned(size_t bytes) { return std::vector<uint8_t>(bytes, 0xFF); }

// Bytes of GM that an instruction has been cleared to use.
struct GmSpan {
  uint8_t* data;
  uint8_t* poison;  // Null outside a workspace, and with checks off.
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

  GmSpan Touch(const GmAccess& touch, const PipeOrder& order);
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

  const Region& RegionOf(const GmAccess& touch) const;
  bool MayBeWritten(const GmAccess& touch) const;
  void RecordAll(const GmAccess& touch, const PipeOrder& order);
  void SplitAt(uintptr_t address);
  static void Record(Segment& segment, uintptr_t begin, const GmAccess& touch,
                     const PipeOrder& order);

  std::vector<Region> regions_;
  bool checks_;
  double priced_bytes_ = 0;
  std::map<uintptr_t, Segment> segments_;
};

}  // namespace sim
