// What a patch must know about torch's own operators. Its C++ and its Python both ask here.
#pragma once

#include <string_view>

namespace ascend_scatter {

// A call of one of torch's scatter or index functions.
struct TorchCall {
  std::string_view function;  // With no trailing underscore.
  std::string_view reduce;    // Empty if the call has no such argument.
  std::string_view dtype;
  bool include_self;
  bool has_out;
};

// Whether some supported torch_npu counts a negative index from the end, so that the default patch
// must do so too. docs/patch.md has the evidence.
inline bool WrapsInTorchNpu(const TorchCall& call) {
  if (call.function == "scatter") return call.reduce.empty();
  if (call.function == "scatter_add") return !call.has_out;
  return call.function == "scatter_reduce" && call.reduce == "sum" && call.dtype == "float32" &&
         call.include_self;
}

}  // namespace ascend_scatter
