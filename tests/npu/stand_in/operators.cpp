// libopapi.so: the aclnn operators behind clone, contiguous, copy_, zeros, fill_, stack, gather
// and index_select. None can stand in for our kernel.
#include <cstring>
#include <utility>

#include "tests/npu/stand_in/tensor.h"

namespace stand_in {
namespace {

// `from` has the rank of `to`.
void CopyAxis(const Tensor& to, const Tensor& from, size_t axis, int64_t to_offset,
              int64_t from_offset) {
  if (axis == to.shape.size()) {
    const int64_t bytes = ElementBytes(to.type);
    std::memcpy(to.data + to_offset * bytes, from.data + from_offset * bytes,
                static_cast<size_t>(bytes));
    return;
  }
  const int64_t from_stride = from.shape[axis] == 1 ? 0 : from.strides[axis];
  for (int64_t i = 0; i < to.shape[axis]; ++i) {
    CopyAxis(to, from, axis + 1, to_offset + i * to.strides[axis], from_offset + i * from_stride);
  }
}

int PlanCopy(const Tensor& to, Tensor from, uint64_t* workspace_bytes, Task** executor) {
  if (to.type != from.type) return PlanCast(to, from, workspace_bytes, executor);
  if (from.shape.size() > to.shape.size()) return kInvalidParameter;
  const size_t missing_axes = to.shape.size() - from.shape.size();
  from.shape.insert(from.shape.begin(), missing_axes, 1);
  from.strides.insert(from.strides.begin(), missing_axes, 0);
  *workspace_bytes = 0;
  *executor = new Task([to, from = std::move(from)] { CopyAxis(to, from, 0, 0, 0); });
  return ACL_SUCCESS;
}

// For an int64 index. As aclnnGather's manual says, a negative index counts from the end.
void Gather(const Tensor& from, size_t dim, const Tensor& index, const Tensor& to) {
  const int64_t bytes = ElementBytes(to.type);
  for (int64_t element = 0; element < ElementCount(to); ++element) {
    const uint8_t* source = from.data;
    const uint8_t* index_entry = index.data;
    uint8_t* target = to.data;
    int64_t rest = element;
    for (size_t axis = 0; axis < to.shape.size(); ++axis) {
      const int64_t place = rest % to.shape[axis];
      rest /= to.shape[axis];
      if (axis != dim) source += place * from.strides[axis] * bytes;
      index_entry += place * index.strides[axis] * ElementBytes(ACL_INT64);
      target += place * to.strides[axis] * bytes;
    }
    int64_t position = 0;
    std::memcpy(&position, index_entry, sizeof(position));
    if (position < 0) position += from.shape[dim];
    std::memcpy(target, source + position * from.strides[dim] * bytes, static_cast<size_t>(bytes));
  }
}

// For a vector of int32 or int64 indices.
void SelectRows(const Tensor& from, size_t dim, const Tensor& index, Tensor to) {
  to.shape[dim] = 1;
  for (int64_t row = 0; row < index.shape[0]; ++row) {
    const uint8_t* entry = index.data + row * index.strides[0] * ElementBytes(index.type);
    const int64_t position = index.type == ACL_INT32 ? Read<int32_t>(entry) : Read<int64_t>(entry);
    CopyAxis(to, from, 0, row * to.strides[dim], position * from.strides[dim]);
  }
}

}  // namespace

extern "C" {

Tensor* aclCreateTensor(const int64_t* shape, uint64_t rank, aclDataType type,
                        const int64_t* strides, int64_t offset, aclFormat, const int64_t*, uint64_t,
                        void* storage) {
  return new Tensor{{shape, shape + rank},
                    {strides, strides + rank},
                    type,
                    static_cast<uint8_t*>(storage) + offset * ElementBytes(type)};
}

int aclDestroyTensor(const Tensor* tensor) {
  delete tensor;
  return ACL_SUCCESS;
}

int aclnnInplaceCopyGetWorkspaceSize(const Tensor* to, const Tensor* from,
                                     uint64_t* workspace_bytes, Task** executor) {
  return PlanCopy(*to, *from, workspace_bytes, executor);
}

int aclnnInplaceZeroGetWorkspaceSize(const Tensor* to, uint64_t* workspace_bytes, Task** executor) {
  static uint8_t zero[sizeof(uint64_t)] = {};
  return PlanCopy(*to, {{}, {}, to->type, zero}, workspace_bytes, executor);
}

int aclnnGatherGetWorkspaceSize(const Tensor* from, int64_t dim, const Tensor* index,
                                const Tensor* to, uint64_t* workspace_bytes, Task** executor) {
  if (index->type != ACL_INT64 || from->shape.empty()) return kInvalidParameter;
  if (dim < 0) dim += static_cast<int64_t>(from->shape.size());
  *workspace_bytes = 0;
  *executor = new Task([from = *from, dim, index = *index, to = *to] {
    Gather(from, static_cast<size_t>(dim), index, to);
  });
  return ACL_SUCCESS;
}

int aclnnIndexSelectGetWorkspaceSize(const Tensor* from, int64_t dim, const Tensor* index,
                                     const Tensor* to, uint64_t* workspace_bytes, Task** executor) {
  if (index->shape.size() != 1 || from->shape.empty()) return kInvalidParameter;
  if (dim < 0) dim += static_cast<int64_t>(from->shape.size());
  *workspace_bytes = 0;
  *executor = new Task([from = *from, dim, index = *index, to = *to] {
    SelectRows(from, static_cast<size_t>(dim), index, to);
  });
  return ACL_SUCCESS;
}

double* aclCreateScalar(const void* value, aclDataType type) {
  if (type == ACL_INT64) return new double(static_cast<double>(Read<int64_t>(value)));
  return new double(type == ACL_BOOL ? Read<uint8_t>(value) : Read<double>(value));
}

int aclDestroyScalar(const double* scalar) {
  delete scalar;
  return ACL_SUCCESS;
}

std::vector<Tensor>* aclCreateTensorList(const Tensor* const* tensors, uint64_t count) {
  auto* list = new std::vector<Tensor>;
  for (uint64_t i = 0; i < count; ++i) {
    list->push_back(*tensors[i]);
    delete tensors[i];
  }
  return list;
}

int aclDestroyTensorList(const std::vector<Tensor>* list) {
  delete list;
  return ACL_SUCCESS;
}

int aclnnInplaceFillScalarGetWorkspaceSize(const Tensor* to, const double* value,
                                           uint64_t* workspace_bytes, Task** executor) {
  if (to->type != ACL_FLOAT && to->type != ACL_INT32 && to->type != ACL_INT64)
    return kInvalidParameter;
  *workspace_bytes = 0;
  *executor = new Task([to = *to, value = *value] {
    auto real = static_cast<float>(value);
    // Hosts are little-endian, so an int32 is the start of this.
    int64_t integer = to.type == ACL_FLOAT ? 0 : static_cast<int64_t>(value);
    void* bits = to.type == ACL_FLOAT ? static_cast<void*>(&real) : &integer;
    const std::vector<int64_t> ones(to.shape.size(), 1);
    CopyAxis(to, {ones, ones, to.type, static_cast<uint8_t*>(bits)}, 0, 0, 0);
  });
  return ACL_SUCCESS;
}

int aclnnStackGetWorkspaceSize(const std::vector<Tensor>* parts, int64_t dim, const Tensor* to,
                               uint64_t* workspace_bytes, Task** executor) {
  for (const Tensor& part : *parts) {
    if (part.type != to->type) return kInvalidParameter;
  }
  if (dim < 0) dim += static_cast<int64_t>(to->shape.size());
  Tensor slice = *to;
  const int64_t step = slice.strides[static_cast<size_t>(dim)] * ElementBytes(to->type);
  slice.shape.erase(slice.shape.begin() + dim);
  slice.strides.erase(slice.strides.begin() + dim);
  *workspace_bytes = 0;
  *executor = new Task([parts = *parts, slice, step] {
    Tensor next = slice;
    for (const Tensor& part : parts) {
      CopyAxis(next, part, 0, 0, 0);
      next.data += step;
    }
  });
  return ACL_SUCCESS;
}

RUN_WHAT_WAS_PLANNED(aclnnInplaceCopy)
RUN_WHAT_WAS_PLANNED(aclnnInplaceZero)
RUN_WHAT_WAS_PLANNED(aclnnInplaceFillScalar)
RUN_WHAT_WAS_PLANNED(aclnnGather)
RUN_WHAT_WAS_PLANNED(aclnnIndexSelect)
RUN_WHAT_WAS_PLANNED(aclnnStack)

}  // extern "C"
}  // namespace stand_in
