// What the aclnn operators of libopapi.so share.
#pragma once

#include <cstring>
#include <memory>

#include "tests/npu/stand_in/runtime.h"

namespace stand_in {

inline constexpr int kInvalidParameter = 161002;

struct Tensor {
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;
  aclDataType type;
  uint8_t* data;
};

inline int64_t ElementBytes(aclDataType type) {
  if (type == ACL_INT8 || type == ACL_UINT8 || type == ACL_BOOL) return 1;
  if (type == ACL_INT16 || type == ACL_FLOAT16 || type == ACL_BF16) return 2;
  return type == ACL_INT32 || type == ACL_FLOAT ? 4 : 8;
}

inline int64_t ElementCount(const Tensor& tensor) {
  int64_t count = 1;
  for (const int64_t extent : tensor.shape) count *= extent;
  return count;
}

template <typename T>
T Read(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof(value));
  return value;
}

int PlanCast(const Tensor& to, const Tensor& from, uint64_t* workspace_bytes, Task** executor);

inline int Execute(Task* executor, aclrtStream stream) {
  const std::unique_ptr<Task> task(executor);
  return Submit(stream, *task);
}

#define RUN_WHAT_WAS_PLANNED(name)                                \
  int name(void*, uint64_t, Task* executor, aclrtStream stream) { \
    return Execute(executor, stream);                             \
  }

}  // namespace stand_in
