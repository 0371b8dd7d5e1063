// libopapi.so: the arithmetic around our launches, on bool, int32, int64 and float32.
#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

#include "tests/npu/stand_in/tensor.h"

namespace stand_in {
namespace {

using Number = long double;  // It holds every int64.

// Elements are counted in row-major order.
uint8_t* AddressOf(const Tensor& tensor, int64_t element) {
  int64_t offset = 0;
  for (size_t axis = tensor.shape.size(); axis-- > 0; element /= tensor.shape[axis])
    offset += element % tensor.shape[axis] * tensor.strides[axis];
  return tensor.data + offset * ElementBytes(tensor.type);
}

Number At(const Tensor& tensor, int64_t element) {
  const uint8_t* address = AddressOf(tensor, element);
  if (tensor.type == ACL_BOOL) return *address;
  if (tensor.type == ACL_FLOAT) return Read<float>(address);
  return tensor.type == ACL_INT32 ? Read<int32_t>(address) : Read<int64_t>(address);
}

void Set(const Tensor& tensor, int64_t element, Number value) {
  const auto real = static_cast<float>(value);
  // Hosts are little-endian, so a narrower integer is the start of this.
  const int64_t integer = tensor.type == ACL_FLOAT ? 0 : static_cast<int64_t>(value);
  std::memcpy(AddressOf(tensor, element),
              tensor.type == ACL_FLOAT ? static_cast<const void*>(&real) : &integer,
              static_cast<size_t>(ElementBytes(tensor.type)));
}

Tensor Expanded(Tensor tensor, const std::vector<int64_t>& shape) {
  tensor.shape.insert(tensor.shape.begin(), shape.size() - tensor.shape.size(), 1);
  tensor.strides.insert(tensor.strides.begin(), shape.size() - tensor.strides.size(), 0);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (tensor.shape[axis] != shape[axis]) tensor.strides[axis] = 0;
  }
  tensor.shape = shape;
  return tensor;
}

// Sets each element of `to` to `formula(element)`, in order.
template <typename Formula>
int Plan(const Tensor& to, const std::vector<Tensor>& operands, uint64_t* workspace_bytes,
         Task** executor, Formula formula) {
  for (const Tensor& one : operands) {
    if (one.type != ACL_BOOL && one.type != ACL_INT32 && one.type != ACL_INT64 &&
        one.type != ACL_FLOAT)
      return kInvalidParameter;
  }
  *workspace_bytes = 0;
  *executor = new Task([to, formula = std::move(formula)] {
    for (int64_t element = 0; element < ElementCount(to); ++element)
      Set(to, element, formula(element));
  });
  return ACL_SUCCESS;
}

template <typename Formula>
int PlanOfOne(const Tensor& to, const Tensor& a, uint64_t* workspace_bytes, Task** executor,
              Formula formula) {
  return Plan(to, {to, a}, workspace_bytes, executor,
              [a = Expanded(a, to.shape), formula](int64_t i) { return formula(At(a, i)); });
}

template <typename Formula>
int PlanOfTwo(const Tensor& to, const Tensor& a, const Tensor& b, uint64_t* workspace_bytes,
              Task** executor, const Formula& formula) {
  return Plan(to, {a, b}, workspace_bytes, executor,
              [a = Expanded(a, to.shape), b = Expanded(b, to.shape), formula](int64_t i) {
                return formula(At(a, i), At(b, i));
              });
}

}  // namespace

int PlanCast(const Tensor& to, const Tensor& from, uint64_t* workspace_bytes, Task** executor) {
  return PlanOfOne(to, from, workspace_bytes, executor, [](Number a) { return a; });
}

extern "C" {

// Along the last axis, into int32.
int aclnnCumsumGetWorkspaceSize(const Tensor* from, int64_t /*dim*/, aclDataType /*type*/,
                                const Tensor* to, uint64_t* workspace_bytes, Task** executor) {
  if (to->type != ACL_INT32) return kInvalidParameter;
  return Plan(*to, {*from}, workspace_bytes, executor, [from = *from, to = *to](int64_t i) {
    return static_cast<int32_t>(static_cast<int64_t>(At(from, i))) +
           (i % to.shape.back() == 0 ? 0 : At(to, i - 1));
  });
}

std::vector<int64_t>* aclCreateIntArray(const int64_t* values, uint64_t count) {
  return new std::vector<int64_t>(values, values + count);
}

int aclDestroyIntArray(const std::vector<int64_t>* array) {
  delete array;
  return ACL_SUCCESS;
}

// Along the last axis.
int aclnnReduceSumGetWorkspaceSize(const Tensor* from, const std::vector<int64_t>* axes,
                                   bool /*keeps_axes*/, aclDataType /*type*/, const Tensor* to,
                                   uint64_t* workspace_bytes, Task** executor) {
  if (*axes != std::vector<int64_t>{-1}) return kInvalidParameter;
  return Plan(*to, {*from}, workspace_bytes, executor, [from = *from](int64_t i) {
    Number sum = 0;
    for (int64_t term = 0; term < from.shape.back(); ++term)
      sum += At(from, i * from.shape.back() + term);
    return sum;
  });
}

int aclnnCastGetWorkspaceSize(const Tensor* from, aclDataType /*type*/, const Tensor* to,
                              uint64_t* workspace_bytes, Task** executor) {
  return PlanCast(*to, *from, workspace_bytes, executor);
}

int aclnnClampGetWorkspaceSize(const Tensor* from, const double* least, const double* most,
                               const Tensor* to, uint64_t* workspace_bytes, Task** executor) {
  if (least == nullptr || most == nullptr) return kInvalidParameter;
  return PlanOfOne(*to, *from, workspace_bytes, executor, [least = *least, most = *most](Number a) {
    return std::clamp<Number>(a, least, most);
  });
}

int aclnnReciprocalGetWorkspaceSize(const Tensor* a, const Tensor* to, uint64_t* workspace_bytes,
                                    Task** executor) {
  return PlanOfOne(*to, *a, workspace_bytes, executor, [](Number one) { return 1 / one; });
}

#define OF_TWO_TENSORS(name, Formula)                                            \
  int name##GetWorkspaceSize(const Tensor* a, const Tensor* b, const Tensor* to, \
                             uint64_t* workspace_bytes, Task** executor) {       \
    return PlanOfTwo(*to, *a, *b, workspace_bytes, executor, Formula());         \
  }                                                                              \
  RUN_WHAT_WAS_PLANNED(name)
OF_TWO_TENSORS(aclnnLtTensor, std::less)
OF_TWO_TENSORS(aclnnNeTensor, std::not_equal_to)
OF_TWO_TENSORS(aclnnMul, std::multiplies)

#define OF_TENSOR_AND_SCALAR(name, Formula)                                      \
  int name##GetWorkspaceSize(const Tensor* a, const double* b, const Tensor* to, \
                             uint64_t* workspace_bytes, Task** executor) {       \
    return PlanOfOne(*to, *a, workspace_bytes, executor,                         \
                     [b = *b](Number one) { return Formula()(one, b); });        \
  }                                                                              \
  RUN_WHAT_WAS_PLANNED(name)
OF_TENSOR_AND_SCALAR(aclnnEqScalar, std::equal_to)
OF_TENSOR_AND_SCALAR(aclnnNeScalar, std::not_equal_to)
OF_TENSOR_AND_SCALAR(aclnnMuls, std::multiplies)

int aclnnInplaceMulsGetWorkspaceSize(const Tensor* to, const double* b, uint64_t* workspace_bytes,
                                     Task** executor) {
  return aclnnMulsGetWorkspaceSize(to, b, to, workspace_bytes, executor);
}

int aclnnInplaceMulGetWorkspaceSize(const Tensor* to, const Tensor* b, uint64_t* workspace_bytes,
                                    Task** executor) {
  return aclnnMulGetWorkspaceSize(to, b, to, workspace_bytes, executor);
}

int aclnnInplaceMaskedFillScalarGetWorkspaceSize(const Tensor* to, const Tensor* mask,
                                                 const double* value, uint64_t* workspace_bytes,
                                                 Task** executor) {
  return PlanOfTwo(
      *to, *to, *mask, workspace_bytes, executor,
      [value = *value](Number old, Number marked) { return marked != 0 ? value : old; });
}

int aclnnInplaceMaskedFillTensorGetWorkspaceSize(const Tensor* to, const Tensor* mask,
                                                 const Tensor* value, uint64_t* workspace_bytes,
                                                 Task** executor) {
  return PlanOfTwo(
      *to, *to, *mask, workspace_bytes, executor,
      [value = *value](Number old, Number marked) { return marked != 0 ? At(value, 0) : old; });
}

RUN_WHAT_WAS_PLANNED(aclnnInplaceMaskedFillTensor)
RUN_WHAT_WAS_PLANNED(aclnnCumsum)
RUN_WHAT_WAS_PLANNED(aclnnReduceSum)
RUN_WHAT_WAS_PLANNED(aclnnCast)
RUN_WHAT_WAS_PLANNED(aclnnClamp)
RUN_WHAT_WAS_PLANNED(aclnnReciprocal)
RUN_WHAT_WAS_PLANNED(aclnnInplaceMul)
RUN_WHAT_WAS_PLANNED(aclnnInplaceMuls)
RUN_WHAT_WAS_PLANNED(aclnnInplaceMaskedFillScalar)

}  // extern "C"
}  // namespace stand_in
