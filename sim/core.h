#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

#include "sim/hazards/control.h"
#include "sim/hazards/padding_value.h"
#include "sim/hazards/pipe_order.h"
#include "sim/hazards/vector_mask.h"
#include "sim/hazards/watchdog.h"
#include "sim/launch.h"
#include "sim/memory/global_memory.h"
#include "sim/memory/queue.h"
#include "sim/memory/unified_buffer.h"

namespace AscendC {
class TPipe;
}

namespace sim {

// The register in which GatherMask leaves its count.
struct KeptCount {
  Access writer;
  int64_t value = 0;
};

// One vector core that runs one block, up to its end or its next SyncAll. While the object exists,
// it is this thread's current core.
class Core {
 public:
  Core(uint32_t id, const LaunchConfig& config, GlobalMemory& gm);
  ~Core();
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  static Core& Current();
  // Returns the current core, and counts one call on its watchdog.
  static Core& Enter(Site site);

  uint32_t id() const { return id_; }
  uint32_t core_count() const { return core_count_; }
  GlobalMemory& gm() { return *gm_; }
  UnifiedBuffer& ub() { return ub_; }
  PipeOrder& order() { return order_; }
  Timing& timing() { return timing_; }
  ControlRegister& control() { return control_; }
  VectorMask& mask() { return mask_; }
  PaddingValue& padding() { return padding_; }
  KeptCount& kept_count() { return kept_count_; }

  void OpenTPipe(AscendC::TPipe* pipe, Site site);
  void CloseTPipe() noexcept { tpipe_ = nullptr; }
  AscendC::TPipe* tpipe() const { return tpipe_; }

  Queue& AddQueue(Event filled, size_t depth, size_t buffer_count, uint32_t buffer_bytes,
                  Site site);
  void AuditAtExit();

 private:
  uint32_t id_;
  uint32_t core_count_;
  GlobalMemory* gm_;
  Timing timing_;
  Watchdog watchdog_;
  UnifiedBuffer ub_;
  PipeOrder order_;
  std::deque<Queue> queues_;
  AscendC::TPipe* tpipe_ = nullptr;
  ControlRegister control_;
  VectorMask mask_;
  PaddingValue padding_;
  KeptCount kept_count_;
  bool had_tpipe_ = false;
};

inline const chip::Prices& CurrentPrices() { return Core::Current().timing().prices(); }

}  // namespace sim
