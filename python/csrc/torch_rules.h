// The rules of torch's own operators. npu_forms.h asks here, and so does Python, through _native.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>

#include "op_host/core/call/call.h"
#include "op_host/core/call/raw_types.h"

namespace ascend_scatter {

// One row for each value of `reduce` that a function takes. Without that argument, it is empty.
struct TorchForm {
  std::string_view function;  // With no trailing underscore.
  std::string_view reduce;
  std::string_view reduction;  // Our name.
};

inline constexpr std::array kTorchForms = {TorchForm{"scatter", "", "none"},
                                           TorchForm{"scatter", "add", "add"},
                                           TorchForm{"scatter", "multiply", "mul"},
                                           TorchForm{"scatter_add", "", "add"},
                                           TorchForm{"scatter_reduce", "sum", "add"},
                                           TorchForm{"scatter_reduce", "prod", "mul"},
                                           TorchForm{"scatter_reduce", "mean", "mean"},
                                           TorchForm{"scatter_reduce", "amax", "max"},
                                           TorchForm{"scatter_reduce", "amin", "min"},
                                           TorchForm{"scatter_reduce", "max", "max"},
                                           TorchForm{"scatter_reduce", "min", "min"},
                                           TorchForm{"index_add", "", "add"},
                                           TorchForm{"index_copy", "", "none"},
                                           TorchForm{"index_fill", "", "none"},
                                           TorchForm{"index_reduce", "prod", "mul"},
                                           TorchForm{"index_reduce", "mean", "mean"},
                                           TorchForm{"index_reduce", "amax", "max"},
                                           TorchForm{"index_reduce", "amin", "min"}};

inline bool IndexesRows(std::string_view function) { return function.substr(0, 6) == "index_"; }

// A call of a function in kTorchForms.
struct TorchCall {
  std::string_view function;
  std::string_view reduce;
  std::string_view dtype;
  std::string_view index_dtype;
  int64_t index_rank;
  bool ranks_differ;  // Those of the target and the updates.
  double alpha;
  bool include_self;
  bool has_out;
};

// Whether the host core has this type, and torch takes it too. torch refuses most raw types.
inline bool PatchTakesDType(std::string_view function, std::string_view dtype) {
  const auto is_named = [&](const DTypeInfo& row) { return row.name == dtype; };
  if (std::any_of(kDTypes.begin(), kDTypes.end(), is_named)) return true;
  const RawType* raw = FindRawType(dtype);
  return raw != nullptr &&
         (raw->number == RawNumber::kFloat64 || raw->number == RawNumber::kComplex64 ||
          (raw->number == RawNumber::kFloat8 && function == "index_put"));
}

// torch converts alpha to the type of the data. The kernel keeps it in float32.
inline double LargestAlphaInTorch(std::string_view dtype) {
  if (dtype == "float16") return 65504;
  return dtype == "bfloat16" ? 0x1.FEp127 : std::numeric_limits<double>::infinity();
}

// The host core takes a few calls that torch refuses, and a patch must not make those valid.
inline bool OnlyTorchRefuses(const TorchCall& call) {
  if (!IndexesRows(call.function)) return false;
  if (call.index_rank > 1) return true;
  if (call.function == "index_copy" || call.function == "index_fill")
    return call.index_dtype != "int64";
  if (call.function == "index_reduce" && call.dtype == "bool") return true;
  return call.ranks_differ || std::abs(call.alpha) > LargestAlphaInTorch(call.dtype);
}

// Whether some supported torch_npu counts a negative index from the end, so that the default patch
// must do so too. docs/patch.md has the evidence.
inline bool WrapsInTorchNpu(const TorchCall& call) {
  if (call.function == "scatter") return call.reduce.empty();
  if (call.function == "scatter_add") return !call.has_out;
  return call.function == "scatter_reduce" && call.reduce == "sum" && call.dtype == "float32" &&
         call.include_self;
}

// `axes` are the axes that an index_put has indices for, in ascending order.
inline bool AreNeighbours(const Extents& axes) {
  return axes.empty() || axes.back() - axes.front() < static_cast<int64_t>(axes.size());
}

// How many axes of the values come before the shape of the indices. For `x` of shape [A, B, C, D]
// and `i` of shape [N]:
//   x[:, i, i, :] has shape [A, N, D], so 1. Neighbouring axes are replaced where they stand.
//   x[:, i, :, i] has shape [N, A, C], so 0. Otherwise the shape of the indices comes first.
inline int64_t AxesBeforeIndexShape(const Extents& axes) {
  return !axes.empty() && AreNeighbours(axes) ? axes.front() : 0;
}

}  // namespace ascend_scatter
