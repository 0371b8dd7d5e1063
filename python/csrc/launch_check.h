// Finds out whether a kernel launch failed. A launch returns nothing, so a failure shows only as
// the thread's last error.
#pragma once

#include <acl/acl.h>

#include <atomic>
#include <cstdlib>

namespace ascend_scatter {

// Read once, and as a decimal number, as torch_npu reads it.
inline bool LaunchesBlock() {
  static const bool blocking = [] {
    const char* value = std::getenv("ASCEND_LAUNCH_BLOCKING");
    return value != nullptr && std::strtol(value, nullptr, 10) != 0;
  }();
  return blocking;
}

// For one kernel. Every read of the last error writes a line to CANN's run log, so launches are
// checked only until one succeeds. That finds a binary which the device cannot load.
class LaunchCheck {
 public:
  template <typename Launch>
  aclError Run(const Launch& launch) {
    if (succeeded_ && !LaunchesBlock()) {
      launch();
      return ACL_SUCCESS;
    }
    // Clears an older error, which would look like a failure of this launch.
    static_cast<void>(aclrtGetLastError(ACL_RT_THREAD_LEVEL));
    launch();
    const aclError status = aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL);
    if (status == ACL_SUCCESS) succeeded_ = true;
    return status;
  }

 private:
  std::atomic<bool> succeeded_ = false;
};

}  // namespace ascend_scatter
