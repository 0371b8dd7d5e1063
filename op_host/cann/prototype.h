// The operator's arguments in CANN's terms, and their translation into the core's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>

#include "base/err_msg.h"
#include "op_host/core/call/call.h"
#include "op_kernel/contract/registry.h"
#include "register/op_def_registry.h"

namespace ascend_scatter::cann {

// CANN reaches inputs and attributes by number, in the order in which the OpDef declares them.
inline constexpr size_t kVar = 0;
inline constexpr size_t kIndices = 1;
inline constexpr size_t kUpdates = 2;
inline constexpr size_t kAxis = 0;
inline constexpr size_t kReduction = 1;
inline constexpr size_t kIncludeSelf = 2;
inline constexpr size_t kBadIndices = 3;

ge::DataType GeTypeOf(DType dtype);

// With unknown rank.
TensorInfo TensorOfType(ge::DataType type);

// With no strides or address.
TensorInfo TensorOf(const gert::CompileTimeTensorDesc& description, const gert::Shape& shape);

Call CallOf(TensorInfo var, TensorInfo indices, TensorInfo updates,
            const gert::RuntimeAttrs& attributes);

[[noreturn]] void RefuseAbsent(const char* what);

// A context answers null for whatever it lacks.
template <typename T>
T& Required(T* pointer, const char* what) {
  if (pointer == nullptr) RefuseAbsent(what);
  return *pointer;
}

// No exception may unwind into CANN. The message reaches the caller by aclGetRecentErrMsg.
template <typename Context, void (*kHook)(Context&)>
ge::graphStatus Reporting(Context* context) try {
  kHook(Required(context, "context"));
  return ge::GRAPH_SUCCESS;
} catch (const std::exception& error) {
  REPORT_INNER_ERR_MSG("EZ9999", "ScatterElementsV2Custom: %s", error.what());
  return ge::GRAPH_FAILED;
}

}  // namespace ascend_scatter::cann
