#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "sim/hazards/pipe_order.h"
#include "sim/memory/unified_buffer.h"

namespace sim {

// A TQue. It hands out its buffers in turn. Its only synchronisation is one flag pair from producer
// to consumer, and one back.
class Queue {
 public:
  Queue(UnifiedBuffer& ub, PipeOrder& order, Event filled, size_t depth, size_t buffer_count,
        uint32_t buffer_bytes, Site site);

  View Alloc(Site site);
  void EnQue(const View& view, Site site);
  View DeQue(Site site);
  void Free(const View& view, Site site);

  // Checks that every buffer was freed, and then does what ~TPipe does for a queue.
  void Close();

  Event filled() const { return filled_; }
  size_t buffer_count() const { return slots_.size(); }

 private:
  enum class State : uint8_t { kFree, kHeld, kQueued };

  struct Slot {
    Buffer* buffer;
    State state = State::kFree;
    std::optional<int> flag_id;
    Site last_call;
  };

  Event emptied() const { return {filled_.to, filled_.from}; }
  View Hold(Slot& slot, Event event, Site site);
  Slot& HeldSlot(const char* call, const View& view, Site site);
  void Release(Slot& slot, State state, Event event, Site site);
  void AwaitFlag(Slot& slot, Event event, Site site);

  UnifiedBuffer* ub_;
  PipeOrder* order_;
  Event filled_;
  size_t depth_;
  size_t next_ = 0;
  std::vector<Slot> slots_;
  std::deque<Slot*> queued_;
};

}  // namespace sim
