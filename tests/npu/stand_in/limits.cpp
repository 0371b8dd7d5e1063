// Limits on the cores that a device or a stream may use. As in CANN, a stream's limit outranks its
// device's, even if it is higher. Nothing enforces either: each operator has to ask.
#include <map>
#include <utility>

#include "tests/npu/stand_in/runtime.h"

namespace stand_in {
namespace {

template <typename Owner>
using Limits = std::map<std::pair<Owner, aclrtDevResLimitType>, uint32_t>;

thread_local aclrtStream stream_of_thread = nullptr;

uint32_t CoresOfChip(aclrtDevResLimitType type) {
  return VectorCoreCount() / (type == ACL_RT_DEV_RES_CUBE_CORE ? 2 : 1);
}

template <typename Owner>
aclError SetLimit(Owner owner, aclrtDevResLimitType type, uint32_t cores) {
  if (cores > CoresOfChip(type)) return ACL_ERROR_RT_PARAM_INVALID;
  const auto lock = Lock();
  Immortal<Limits<Owner>>()[{owner, type}] = cores;
  return ACL_SUCCESS;
}

template <typename Owner>
aclError ResetLimits(Owner owner) {
  const auto lock = Lock();
  for (const auto type : {ACL_RT_DEV_RES_CUBE_CORE, ACL_RT_DEV_RES_VECTOR_CORE}) {
    Immortal<Limits<Owner>>().erase({owner, type});
  }
  return ACL_SUCCESS;
}

template <typename Owner>
uint32_t LimitOr(Owner owner, aclrtDevResLimitType type, uint32_t otherwise) {
  const auto lock = Lock();
  const auto& limits = Immortal<Limits<Owner>>();
  const auto found = limits.find({owner, type});
  return found == limits.end() ? otherwise : found->second;
}

}  // namespace

extern "C" {

aclError aclrtSetDeviceResLimit(int32_t device, aclrtDevResLimitType type, uint32_t cores) {
  return SetLimit(device, type, cores);
}

aclError aclrtSetStreamResLimit(aclrtStream stream, aclrtDevResLimitType type, uint32_t cores) {
  return SetLimit(stream, type, cores);
}

aclError aclrtResetDeviceResLimit(int32_t device) { return ResetLimits(device); }
aclError aclrtResetStreamResLimit(aclrtStream stream) { return ResetLimits(stream); }

aclError aclrtGetDeviceResLimit(int32_t device, aclrtDevResLimitType type, uint32_t* cores) {
  *cores = LimitOr(device, type, CoresOfChip(type));
  return ACL_SUCCESS;
}

aclError aclrtGetStreamResLimit(aclrtStream stream, aclrtDevResLimitType type, uint32_t* cores) {
  *cores = LimitOr(stream, type, LimitOr(DeviceOf(stream), type, CoresOfChip(type)));
  return ACL_SUCCESS;
}

aclError aclrtUseStreamResInCurrentThread(aclrtStream stream) {
  stream_of_thread = stream;
  return ACL_SUCCESS;
}

aclError aclrtUnuseStreamResInCurrentThread(aclrtStream stream) {
  if (stream_of_thread == stream) stream_of_thread = nullptr;
  return ACL_SUCCESS;
}

aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t* cores) {
  *cores = LimitOr(stream_of_thread, type, LimitOr(CurrentDevice(), type, CoresOfChip(type)));
  return ACL_SUCCESS;
}

}  // extern "C"
}  // namespace stand_in
