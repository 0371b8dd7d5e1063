// A stand-in for CANN's ACL runtime on host memory, enough to run the real torch_npu. Its streams
// are lazy: work runs only when something waits for it, so a missing wait or a wrong stream gives
// wrong data every time.
#pragma once

#include <acl/acl.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

namespace stand_in {

inline constexpr int kDeviceCount = 2;

using Task = std::function<void()>;

struct Allocation {
  uintptr_t address;
  size_t bytes;
};

// One lock serves the whole runtime. It is recursive because tasks run under it.
std::unique_lock<std::recursive_mutex> Lock();

// Negative until this thread has chosen a device.
int CurrentDevice();
int DeviceOf(aclrtStream stream);
uint32_t VectorCoreCount();
std::vector<Allocation> AllocationsOn(int device);

// Of the calling thread.
void SetLastError(aclError error);

// Fails, as CANN does, if the stream is not of the calling thread's device.
aclError Submit(aclrtStream stream, Task task);
void FinishAllStreams();

// For a task. Events measure only the time that is given to this.
void SpendTime(double us);

// For a task of this stream whose kernel has trapped. Every later wait for the device fails.
void ReportTrap(aclrtStream stream);

// torch_npu calls in while statics are being destroyed, so state is never destroyed.
template <typename State>
State& Immortal() {
  static auto* state = new State();
  return *state;
}

}  // namespace stand_in
