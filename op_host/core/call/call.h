// A call as the user made it, described without reference to any framework.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace ascend_scatter {

using Extents = std::vector<int64_t>;

// A symbolic extent, while tracing. Checks skip it.
inline constexpr int64_t kUnknownExtent = -1;
// A shape that holds only this has an unknown rank. See AssumeRanks.
inline constexpr int64_t kUnknownRank = -2;

struct TensorInfo {
  std::string dtype;
  std::string device;
  Extents shape;
  Extents strides;  // In elements. These and the address are needed only to run the call.
  uintptr_t address = 0;
};

inline bool IsEmpty(const TensorInfo& tensor) {
  return std::find(tensor.shape.begin(), tensor.shape.end(), 0) != tensor.shape.end();
}

inline int64_t ElementCount(const Extents& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
}

inline Extents ContiguousStrides(const Extents& shape) {
  Extents strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis)
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  return strides;
}

// Bytes from a tensor's first element to the end of its last.
inline uint64_t SpanBytes(const TensorInfo& tensor, uint32_t element_bytes) {
  if (IsEmpty(tensor)) return 0;
  int64_t last = 0;
  for (size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    last += (tensor.shape[axis] - 1) * tensor.strides[axis];
  }
  return static_cast<uint64_t>(last + 1) * element_bytes;
}

// What the function that the user called names its arguments, for error messages.
struct ArgumentNames {
  std::string input = "input";
  std::string axis = "axis";
  std::string indices = "indices";
  std::string updates = "updates";
  std::string source_indices;

  // From the names with spaces between.
  static ArgumentNames Parse(std::string_view text) {
    ArgumentNames names;
    for (std::string* name :
         {&names.input, &names.axis, &names.indices, &names.updates, &names.source_indices}) {
      *name = text.substr(0, text.find(' '));
      text.remove_prefix(std::min(text.size(), name->size() + 1));
    }
    return names;
  }
};

using Scalar = std::variant<int64_t, double>;  // A bool is 0 or 1.

// For a call with one index per row, along axis 0. Position e takes row `indices[e]` of the call's
// `updates`, times `weights[e]`. It is bad if either of its two indices is.
struct Gathering {
  TensorInfo indices;
  std::optional<TensorInfo> weights;
  std::string bad_indices = "auto";
};

struct Call {
  TensorInfo input;
  TensorInfo indices;
  std::optional<TensorInfo> updates;
  // Every update, if there is no tensor of them. While tracing, a symbolic value is left out.
  std::optional<Scalar> value;
  int64_t axis = -1;
  // With 0, an index names one element. Otherwise it names a whole row, and counts through this
  // many axes of `input`, from `axis` on. In their place `updates` has one axis, with one entry per
  // index. With -k, `axis` is 0, and the last axis of `indices` holds tuples of k coordinates.
  int64_t row_axes = 0;
  std::string reduction = "none";
  bool include_self = true;
  std::string bad_indices = "auto";
  bool deterministic = false;   // Float results must equal those of a serial loop.
  std::optional<Scalar> alpha;  // Multiplies every update.
  // For a maximum or minimum: the address of an int32 tensor with the shape and strides of `input`.
  // It holds the number of updates per lane, and gets the position of each update that wins.
  std::optional<uintptr_t> positions;
  std::optional<Gathering> gathering;
  ArgumentNames names;
};

inline bool HasTuples(const Call& call) { return call.row_axes < 0; }

// The call without the last axis of its tuples.
inline Call WithOneIndexPerTuple(Call call) {
  call.row_axes = -call.row_axes;
  call.indices.shape.pop_back();
  if (!call.indices.strides.empty()) call.indices.strides.pop_back();
  return call;
}

}  // namespace ascend_scatter
