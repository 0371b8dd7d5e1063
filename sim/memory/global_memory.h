#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "chip/prices.h"
#include "sim/hazards/pipe_order.h"

namespace sim {

// Host memory that a launch may treat as GM.
struct Region {
  const char* name;
  uintptr_t begin;
  uint64_t bytes;
  bool writable;
  // Only for a workspace: which of its bits are poisoned, kept from one launch to the next. The
  // caller owns this array, which is as long as the region. All other GM counts as defined, and
  // storing poison there is a fault.
  uint8_t* poison = nullptr;
};

inline std::vector<uint8_t> AllPoisoned(size_t bytes) { return std::vector<uint8_t>(bytes, 0xFF); }

// Bytes of GM that an instruction may use, now that its access has been checked.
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

// GM for one launch. Nothing orders two cores within a launch. So if two cores touch one byte and
// either writes it, that is a race. It is found whichever core the simulator runs first.
class GlobalMemory {
 public:
  GlobalMemory(std::vector<Region> regions, bool checks, const chip::Prices& prices);

  GmSpan Touch(const GmAccess& touch, const PipeOrder& order);
  double priced_bytes() const { return priced_bytes_; }

 private:
  // A range of bytes that all have the same history of accesses.
  struct Segment {
    uintptr_t end;
    uint32_t core;  // The last core that touched it. `history` holds that core's accesses.
    History history;
    uint32_t other_core = 0;  // An earlier core that read it. Valid only if `other_read` is set.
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
  const chip::Prices* prices_;
  double priced_bytes_ = 0;
  std::map<uintptr_t, Segment> segments_;
};

}  // namespace sim
