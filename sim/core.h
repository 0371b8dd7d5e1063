#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

#include "sim/global_memory.h"
#include "sim/pipe_order.h"
#include "sim/queue.h"
#include "sim/unified_buffer.h"

namespace AscendC {
class TPipe;
}

namespace sim {

// One vector core running one block. While it lives it is this thread's current core.
class Core {
 public:
  Core(uint32_t id, uint32_t core_count, uint32_t ub_bytes, bool checks, GlobalMemory& gm);
  ~Core();
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  static Core& Current();

  uint32_t id() const { return id_; }
  uint32_t core_count() const { return core_count_; }
  GlobalMemory& gm() { return *gm_; }
  UnifiedBuffer& ub() { return ub_; }
  PipeOrder& order() { return order_; }

  void OpenTPipe(AscendC::TPipe* pipe);
  void CloseTPipe() noexcept { tpipe_ = nullptr; }
  AscendC::TPipe* tpipe() const;

  Queue& AddQueue(Event filled, size_t depth, size_t buffer_count, uint32_t buffer_bytes);
  void AuditAtExit();

 private:
  uint32_t id_;
  uint32_t core_count_;
  GlobalMemory* gm_;
  UnifiedBuffer ub_;
  PipeOrder order_;
  std::deque<Queue> queues_;
  AscendC::TPipe* tpipe_ = nullptr;
  bool had_tpipe_ = false;
};

}  // namespace sim
