// Device memory, which is host memory with an owner.
#include <cstdlib>
#include <cstring>
#include <map>

#include "tests/npu/stand_in/runtime.h"

namespace stand_in {
namespace {

constexpr size_t kAlignment = 512;
constexpr size_t kDeviceBytes = size_t{8} << 30U;
// Not zero, so that reading fresh memory shows.
constexpr int kFreshByte = 0xA7;

struct Block {
  int device;
  size_t bytes;
};

struct Heap {
  std::map<void*, Block> blocks;
};

}  // namespace

std::vector<Allocation> AllocationsOn(int device) {
  const auto lock = Lock();
  std::vector<Allocation> allocations;
  for (const auto& [address, block] : Immortal<Heap>().blocks) {
    if (block.device == device) {
      allocations.push_back({reinterpret_cast<uintptr_t>(address), block.bytes});
    }
  }
  return allocations;
}

extern "C" {

aclError aclrtGetMemInfo(aclrtMemAttr, size_t* free_bytes, size_t* total_bytes) {
  *free_bytes = *total_bytes = kDeviceBytes;
  return ACL_SUCCESS;
}

aclError aclrtMallocHost(void** address, size_t bytes) {
  *address = std::aligned_alloc(kAlignment, (bytes / kAlignment + 1) * kAlignment);
  return *address != nullptr ? ACL_SUCCESS : ACL_ERROR_RT_MEMORY_ALLOCATION;
}

aclError aclrtFreeHost(void* address) {
  std::free(address);
  return ACL_SUCCESS;
}

aclError aclrtMalloc(void** address, size_t bytes, aclrtMemMallocPolicy) {
  if (const aclError error = aclrtMallocHost(address, bytes); error != ACL_SUCCESS) return error;
  std::memset(*address, kFreshByte, bytes);
  const auto lock = Lock();
  Immortal<Heap>().blocks[*address] = {CurrentDevice(), bytes};
  return ACL_SUCCESS;
}

aclError aclrtMallocAlign32(void** address, size_t bytes, aclrtMemMallocPolicy policy) {
  return aclrtMalloc(address, bytes, policy);
}

aclError aclrtFree(void* address) {
  const auto lock = Lock();
  FinishAllStreams();
  Immortal<Heap>().blocks.erase(address);
  return aclrtFreeHost(address);
}

// Like CANN's, the blocking forms wait for no stream.
aclError aclrtMemcpy(void* to, size_t, const void* from, size_t bytes, aclrtMemcpyKind) {
  std::memmove(to, from, bytes);
  return ACL_SUCCESS;
}

aclError aclrtMemset(void* to, size_t, int32_t value, size_t bytes) {
  std::memset(to, value, bytes);
  return ACL_SUCCESS;
}

aclError aclrtMemcpyAsync(void* to, size_t, const void* from, size_t bytes, aclrtMemcpyKind,
                          aclrtStream stream) {
  return Submit(stream, [=] { std::memmove(to, from, bytes); });
}

aclError aclrtMemsetAsync(void* to, size_t, int32_t value, size_t bytes, aclrtStream stream) {
  return Submit(stream, [=] { std::memset(to, value, bytes); });
}

}  // extern "C"
}  // namespace stand_in
