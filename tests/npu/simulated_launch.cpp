// Takes the place of the code that bisheng builds: the same kernels, queued on a stand-in stream
// and run in the simulator. Only memory of the stream's device counts as GM. A launch takes its
// modelled time at the pessimistic prices, so this device is slower than the planner expects.
//
// STAND_IN_FAULTS, such as "sorted=slow,direct=idle", spoils kernels. One may be "slow", which is
// five times, or "idle", or it "traps", "hangs" or "crashes". STAND_IN_NO_CHECKS turns the checks
// off.
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "op_host/core/planner/platform.h"
#include "op_kernel/entry/launch.h"
#include "python/csrc/simulated_kernels.h"
#include "sim/hazards/fault.h"
#include "tests/npu/stand_in/runtime.h"

namespace {

struct LastLaunch {
  std::atomic<int> count;
  std::atomic<int> cores;
  std::atomic<int> kernel;
} last_launch;

std::atomic<bool> launches_fail;

// A real launch has no way to report a fault either.
[[noreturn]] void Abort(const char* reason) {
  static_cast<void>(std::fprintf(stderr, "simulated launch failed: %s\n", reason));
  std::abort();
}

bool HasFault(const ScatterLaunch& launch, const char* fault) {
  const char* faults = std::getenv("STAND_IN_FAULTS");
  const auto wanted = ascend_scatter::Concat(",", InfoOf(launch.kernel).name, "=", fault, ",");
  return faults != nullptr &&
         ascend_scatter::Concat(",", faults, ",").find(wanted) != std::string::npos;
}

template <typename Kernel>
void Queue(void* stream, uint32_t cores, const Kernel& kernel) {
  if (launches_fail) {
    stand_in::SetLastError(ACL_ERROR_RT_INTERNAL_ERROR);
    return;
  }
  ++last_launch.count;
  last_launch.cores = static_cast<int>(cores);
  const aclError status = stand_in::Submit(stream, [=] {
    const ascend_scatter::Platform platform = ascend_scatter::FindChipOfDevice(aclrtGetSocName());
    sim::LaunchConfig config = {
        cores, std::nullopt, platform.clock_mhz, std::getenv("STAND_IN_NO_CHECKS") == nullptr, {}};
    config.prices = chip::PessimisticPrices();
    for (const auto& [address, bytes] : stand_in::AllocationsOn(stand_in::DeviceOf(stream))) {
      config.regions.push_back({"device memory", address, bytes, true});
    }
    try {
      kernel(config);
    } catch (const sim::Trapped&) {
      stand_in::ReportTrap(stream);
    } catch (const std::exception& fault) {
      Abort(fault.what());
    }
  });
  if (status != ACL_SUCCESS) Abort("the stream belongs to another device");
}

// A launch is not told the workspace's size. It ends, at the latest, with its allocation or at the
// next operand.
uint64_t WorkspaceBytes(const sim::LaunchConfig& config, const ScatterAddresses& at) {
  const auto begin = reinterpret_cast<uintptr_t>(at.workspace);
  uint64_t bytes = 0;
  for (const sim::Region& region : config.regions) {
    if (begin - region.begin < region.bytes) bytes = region.begin + region.bytes - begin;
  }
  for (const uint8_t* operand :
       {at.input, at.indices, at.updates, at.positions, at.sources, at.weights}) {
    bytes = std::min<uint64_t>(bytes, reinterpret_cast<uintptr_t>(operand) - begin);
  }
  return bytes;
}

// Only a call's later launches may read what an earlier launch left in the workspace.
sim::LaunchConfig WithWorkspace(sim::LaunchConfig config, const ScatterAddresses& at,
                                bool continues_call) {
  using PoisonByWorkspace = std::map<uint8_t*, std::vector<uint8_t>>;
  if (at.workspace == nullptr) return config;
  std::vector<uint8_t>& poison = stand_in::Immortal<PoisonByWorkspace>()[at.workspace];
  if (!continues_call) poison = sim::AllPoisoned(WorkspaceBytes(config, at));
  config.regions.insert(config.regions.begin(),
                        {"the workspace", reinterpret_cast<uintptr_t>(at.workspace), poison.size(),
                         true, poison.data()});
  return config;
}

// The launches of one call are neighbours in its plan.
void Launch(void* stream, const ScatterLaunch* launch, ScatterAddresses at) {
  thread_local const ScatterLaunch* next_in_plan = nullptr;
  const bool continues_call = std::exchange(next_in_plan, launch + 1) == launch;
  last_launch.kernel = static_cast<int>(launch->kernel);
  Queue(stream, launch->cores, [=, copy = *launch](const sim::LaunchConfig& config) {
    if (HasFault(copy, "idle")) return;
    if (HasFault(copy, "traps")) throw sim::Trapped("a spoilt kernel");
    if (HasFault(copy, "crashes")) Abort("a spoilt kernel");
    while (HasFault(copy, "hangs")) pause();
    const sim::LaunchStats stats =
        ascend_scatter::Simulate(WithWorkspace(config, at, continues_call), copy, at);
    stand_in::SpendTime(stats.modelled_us * (HasFault(copy, "slow") ? 5 : 1));
  });
}

}  // namespace

#define ASCEND_SCATTER_ROW(id, name, ...)                                    \
  void AscendScatterLaunch_##name(void* stream, const ScatterLaunch* launch, \
                                  ScatterAddresses at) {                     \
    Launch(stream, launch, at);                                              \
  }
ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_ROW)
#undef ASCEND_SCATTER_ROW

extern "C" void StandInFailLaunches(bool fail) { launches_fail = fail; }
extern "C" int StandInLaunchCount() { return last_launch.count; }
extern "C" int StandInLastCores() { return last_launch.cores; }
extern "C" int StandInLastKernel() { return last_launch.kernel; }
