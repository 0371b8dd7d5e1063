#include "op_host/cann/prototype.h"

#include <string>
#include <utility>

#include "op_host/core/errors.h"
#include "op_host/core/registry.h"

namespace ascend_scatter::cann {

static_assert(ge::UNKNOWN_DIM == kUnknownExtent && ge::UNKNOWN_DIM_NUM == kUnknownRank,
              "extents pass between CANN and the core unchanged");

ge::DataType GeTypeOf(DType dtype) {
  switch (dtype) {
    case DType::kFloat16:
      return ge::DT_FLOAT16;
    case DType::kFloat32:
      return ge::DT_FLOAT;
    case DType::kBFloat16:
      return ge::DT_BF16;
    case DType::kInt8:
      return ge::DT_INT8;
    case DType::kUInt8:
      return ge::DT_UINT8;
    case DType::kInt16:
      return ge::DT_INT16;
    case DType::kInt32:
      return ge::DT_INT32;
    case DType::kInt64:
      return ge::DT_INT64;
    case DType::kBool:
      return ge::DT_BOOL;
  }
  return ge::DT_UNDEFINED;
}

TensorInfo TensorOfType(ge::DataType type) {
  TensorInfo tensor = {{}, "npu", {kUnknownRank}, {}};
  for (const DTypeInfo& dtype : kDTypes) {
    if (GeTypeOf(dtype.id) == type) tensor.dtype = dtype.name;
  }
  if (tensor.dtype.empty()) tensor.dtype = Concat("ge::DataType ", static_cast<int>(type));
  return tensor;
}

TensorInfo TensorOf(const gert::CompileTimeTensorDesc& description, const gert::Shape& shape) {
  TensorInfo tensor = TensorOfType(description.GetDataType());
  tensor.shape.clear();
  for (size_t axis = 0; axis < shape.GetDimNum(); ++axis)
    tensor.shape.push_back(shape.GetDim(axis));
  return tensor;
}

Call CallOf(TensorInfo var, TensorInfo indices, TensorInfo updates,
            const gert::RuntimeAttrs& attributes) {
  Call call;
  call.names.input = "var";
  call.input = std::move(var);
  call.indices = std::move(indices);
  call.updates = std::move(updates);
  call.axis = Required(attributes.GetInt(kAxis), "axis");
  call.reduction = &Required(attributes.GetStr(kReduction), "reduction");
  call.include_self = Required(attributes.GetBool(kIncludeSelf), "include_self");
  call.bad_indices = &Required(attributes.GetStr(kBadIndices), "bad_indices");
  // There is no "raise", because tiling sees no index.
  if (call.bad_indices != "auto" && call.bad_indices != "skip" && call.bad_indices != "wrap") {
    Refuse(ErrorKind::kValue, "bad_indices is '", call.bad_indices,
           "', but must be one of: auto, skip, wrap");
  }
  return call;
}

void RefuseAbsent(const char* what) { Refuse(ErrorKind::kValue, "CANN supplied no ", what); }

}  // namespace ascend_scatter::cann
