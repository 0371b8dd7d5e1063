// Finds out whether a kernel launch failed. A launch returns nothing, so a failure shows only as
// the thread's last error. Every read of that writes a line to CANN's run log.
#pragma once

#include <acl/acl.h>

#include <atomic>
#include <cstdint>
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

// CANN changes this whenever it accepts a task from this thread, and reading it logs nothing.
inline uint32_t LastTaskId() {
  uint32_t id = 0;
  static_cast<void>(aclrtGetThreadLastTaskId(&id));
  return id;
}

// For one kernel. Until a launch succeeds, the last error is always read, because CANN then also
// loads the binary, which may be a task. Later it is read only if no task was accepted. Each stream
// numbers its own tasks, so an equal id alone is no proof of a failure.
class LaunchCheck {
 public:
  template <typename Launch>
  aclError Run(const Launch& launch) {
    if (succeeded_ && !LaunchesBlock()) {
      const uint32_t earlier_task = LastTaskId();
      launch();
      return LastTaskId() != earlier_task ? ACL_SUCCESS : aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL);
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
