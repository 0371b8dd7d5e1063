// A double of CANN's header.
#pragma once

#include <cstdint>

#include "exe_graph/runtime/contexts.h"

namespace platform_ascendc {

// ASCEND910B is all of Atlas A2 and A3.
enum class SocVersion : uint8_t { ASCEND910, ASCEND910B, ASCEND310P };

class PlatformAscendC {
 public:
  explicit PlatformAscendC(fe::PlatFormInfos* platform) : platform_(platform) {}

  SocVersion GetSocVersion() const { return static_cast<SocVersion>(platform_->soc_version); }
  uint32_t GetCoreNumAiv() const { return platform_->vector_cores; }
  uint32_t GetLibApiWorkSpaceSize() const { return 16U << 20U; }

 private:
  fe::PlatFormInfos* platform_;
};

}  // namespace platform_ascendc
