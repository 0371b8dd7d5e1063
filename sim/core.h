#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

#include "sim/global_memory.h"
#include "sim/launch.h"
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
  Core(uint32_t id, const LaunchConfig& config, GlobalMemory& gm);
  ~Core();
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  static Core& Current();

  uint32_t id() const { return id_; }
  uint32_t core_count() const { return core_count_; }
  GlobalMemory& gm() { return *gm_; }
  UnifiedBuffer& ub() { return ub_; }
  PipeOrder& order() { return order_; }
  Timing& timing() { return timing_; }

  // An earlier kernel may have left any mode, so a core starts in the one that loses most.
  static constexpr uint64_t kFloatsKeepSpecials = uint64_t{1} << 48U;
  static constexpr uint64_t kIntegersSaturate = uint64_t{1} << 53U;
  static constexpr uint64_t kIntegerCastsTruncate = uint64_t{1} << 59U;
  static constexpr uint64_t kInheritedControl = kIntegersSaturate | kIntegerCastsTruncate;
  uint64_t& control() { return control_; }

  void OpenTPipe(AscendC::TPipe* pipe);
  void CloseTPipe() noexcept { tpipe_ = nullptr; }
  AscendC::TPipe* tpipe() const;

  Queue& AddQueue(Event filled, size_t depth, size_t buffer_count, uint32_t buffer_bytes);
  void AuditAtExit();

 private:
  uint32_t id_;
  uint32_t core_count_;
  GlobalMemory* gm_;
  Timing timing_;
  UnifiedBuffer ub_;
  PipeOrder order_;
  std::deque<Queue> queues_;
  AscendC::TPipe* tpipe_ = nullptr;
  uint64_t control_ = kInheritedControl;
  bool had_tpipe_ = false;
};

}  // namespace sim
