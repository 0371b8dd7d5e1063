// libopapi.so: the integer arithmetic that checks and numbers segments.
#include <algorithm>
#include <cstring>
#include <utility>

#include "tests/npu/stand_in/tensor.h"

namespace stand_in {
namespace {

// Elements are counted in row-major order.
uint8_t* AddressOf(const Tensor& tensor, int64_t element) {
  int64_t offset = 0;
  for (size_t axis = tensor.shape.size(); axis-- > 0; element /= tensor.shape[axis])
    offset += element % tensor.shape[axis] * tensor.strides[axis];
  return tensor.data + offset * ElementBytes(tensor.type);
}

int64_t At(const Tensor& tensor, int64_t element) {
  const uint8_t* address = AddressOf(tensor, element);
  if (tensor.type == ACL_BOOL) return *address;
  return tensor.type == ACL_INT32 ? Read<int32_t>(address) : Read<int64_t>(address);
}

// Sets each element of `to` to `formula(element)`, in order. Nothing is broadcast.
template <typename Formula>
int Plan(const Tensor& to, const std::vector<Tensor>& operands, uint64_t* workspace_bytes,
         Task** executor, Formula formula) {
  for (const Tensor& one : operands) {
    if (one.shape != to.shape ||
        (one.type != ACL_BOOL && one.type != ACL_INT32 && one.type != ACL_INT64))
      return kInvalidParameter;
  }
  *workspace_bytes = 0;
  *executor = new Task([to, formula = std::move(formula)] {
    for (int64_t element = 0; element < ElementCount(to); ++element) {
      // Hosts are little-endian, so a narrower integer is the start of this.
      const int64_t value = formula(element);
      std::memcpy(AddressOf(to, element), &value, static_cast<size_t>(ElementBytes(to.type)));
    }
  });
  return ACL_SUCCESS;
}

int64_t Integer(const double* scalar) { return static_cast<int64_t>(*scalar); }

}  // namespace

int PlanIntegerCast(const Tensor& to, const Tensor& from, uint64_t* workspace_bytes,
                    Task** executor) {
  return Plan(to, {to, from}, workspace_bytes, executor, [from](int64_t i) { return At(from, i); });
}

extern "C" {

// Along the last axis, into int32.
int aclnnCumsumGetWorkspaceSize(const Tensor* from, int64_t /*dim*/, aclDataType /*type*/,
                                const Tensor* to, uint64_t* workspace_bytes, Task** executor) {
  if (to->type != ACL_INT32) return kInvalidParameter;
  return Plan(*to, {*from}, workspace_bytes, executor, [from = *from, to = *to](int64_t i) {
    return static_cast<int32_t>(At(from, i)) + (i % to.shape.back() == 0 ? 0 : At(to, i - 1));
  });
}

int aclnnClampGetWorkspaceSize(const Tensor* from, const double* least, const double* most,
                               const Tensor* to, uint64_t* workspace_bytes, Task** executor) {
  if (least == nullptr || most == nullptr) return kInvalidParameter;
  return Plan(*to, {*from}, workspace_bytes, executor,
              [from = *from, least = Integer(least), most = Integer(most)](int64_t i) {
                return std::clamp(At(from, i), least, most);
              });
}

int aclnnLtTensorGetWorkspaceSize(const Tensor* a, const Tensor* b, const Tensor* to,
                                  uint64_t* workspace_bytes, Task** executor) {
  return Plan(*to, {*a, *b}, workspace_bytes, executor,
              [a = *a, b = *b](int64_t i) { return At(a, i) < At(b, i); });
}

int aclnnNeTensorGetWorkspaceSize(const Tensor* a, const Tensor* b, const Tensor* to,
                                  uint64_t* workspace_bytes, Task** executor) {
  return Plan(*to, {*a, *b}, workspace_bytes, executor,
              [a = *a, b = *b](int64_t i) { return At(a, i) != At(b, i); });
}

int aclnnNeScalarGetWorkspaceSize(const Tensor* a, const double* b, const Tensor* to,
                                  uint64_t* workspace_bytes, Task** executor) {
  return Plan(*to, {*a}, workspace_bytes, executor,
              [a = *a, b = Integer(b)](int64_t i) { return At(a, i) != b; });
}

int aclnnInplaceMaskedFillScalarGetWorkspaceSize(const Tensor* to, const Tensor* mask,
                                                 const double* value, uint64_t* workspace_bytes,
                                                 Task** executor) {
  return Plan(*to, {*to, *mask}, workspace_bytes, executor,
              [to = *to, mask = *mask, value = Integer(value)](int64_t i) {
                return At(mask, i) != 0 ? value : At(to, i);
              });
}

RUN_WHAT_WAS_PLANNED(aclnnCumsum)
RUN_WHAT_WAS_PLANNED(aclnnClamp)
RUN_WHAT_WAS_PLANNED(aclnnLtTensor)
RUN_WHAT_WAS_PLANNED(aclnnNeTensor)
RUN_WHAT_WAS_PLANNED(aclnnNeScalar)
RUN_WHAT_WAS_PLANNED(aclnnInplaceMaskedFillScalar)

}  // extern "C"
}  // namespace stand_in
