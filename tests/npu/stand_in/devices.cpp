// Devices, and what they report. STAND_IN_CHIP and STAND_IN_CORES choose the chip.
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

#include "tests/npu/stand_in/runtime.h"

namespace stand_in {
namespace {

constexpr char kCannVersion[] = "8.5.0";
constexpr int64_t kL2Bytes = int64_t{192} << 20U;

thread_local int current_device = -1;
std::array<std::atomic<bool>, kDeviceCount> device_in_use;

struct Options {
  std::map<aclSysParamOpt, int64_t> values;
};

const char* Setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

template <typename Out, typename Value>
aclError Answer(Out* out, Value value) {
  *out = static_cast<Out>(value);
  return ACL_SUCCESS;
}

}  // namespace

int CurrentDevice() { return current_device; }

uint32_t VectorCoreCount() {
  return static_cast<uint32_t>(std::stoul(Setting("STAND_IN_CORES", "48")));
}

extern "C" {

const char* aclrtGetSocName() { return Setting("STAND_IN_CHIP", "Ascend910B1"); }
const char* aclGetRecentErrMsg() { return ""; }

aclError aclsysGetVersionStr(char*, char* version) {
  std::memcpy(version, kCannVersion, sizeof(kCannVersion));
  return ACL_SUCCESS;
}

aclError aclsysGetCANNVersion(aclCANNPackageName, aclCANNPackageVersion* version) {
  return aclsysGetVersionStr(nullptr, version->version);
}

aclError aclrtSetSysParamOpt(aclSysParamOpt option, int64_t value) {
  const auto lock = Lock();
  return Answer(&Immortal<Options>().values[option], value);
}

aclError aclrtGetSysParamOpt(aclSysParamOpt option, int64_t* value) {
  const auto lock = Lock();
  return Answer(value, Immortal<Options>().values[option]);
}

aclError aclrtGetDeviceCount(uint32_t* count) { return Answer(count, kDeviceCount); }

aclError aclrtSetDevice(int32_t device) {
  if (device < 0 || device >= kDeviceCount) return ACL_ERROR_RT_INVALID_DEVICEID;
  device_in_use.at(static_cast<size_t>(device)) = true;
  return Answer(&current_device, device);
}

aclError aclrtGetDevice(int32_t* device) {
  return current_device < 0 ? ACL_ERROR_RT_CONTEXT_NULL : Answer(device, current_device);
}

// A device's context is the address of its entry in `device_in_use`.
aclError aclrtGetCurrentContext(aclrtContext* context) {
  return Answer(context, current_device < 0 ? nullptr : device_in_use.data() + current_device);
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  const auto* entry = static_cast<std::atomic<bool>*>(context);
  return Answer(&current_device, entry == nullptr ? -1 : entry - device_in_use.data());
}

aclError aclrtGetPrimaryCtxState(int32_t device, uint32_t*, int32_t* active) {
  return Answer(active, device_in_use.at(static_cast<size_t>(device)).load());
}

aclError aclrtDeviceCanAccessPeer(int32_t* possible, int32_t, int32_t) {
  return Answer(possible, 1);
}

aclError aclGetDeviceCapability(uint32_t, aclDeviceInfo info, int64_t* value) {
  if (info == ACL_DEVICE_INFO_VECTOR_CORE_NUM) return Answer(value, VectorCoreCount());
  return Answer(value, info == ACL_DEVICE_INFO_AI_CORE_NUM ? VectorCoreCount() / 2 : kL2Bytes);
}

}  // extern "C"
}  // namespace stand_in
