// bad_indices="raise": finds a bad index on the host, before the kernel writes anything.
#pragma once

#include <cstddef>
#include <cstdint>

#include "op_host/core/call/call.h"
#include "op_host/core/call/check.h"

namespace ascend_scatter {

// The axes of the target that indices address. With several, the last axis of the indices holds one
// coordinate for each.
struct IndexLimits {
  size_t first_axis;
  Extents sizes;
  bool wraps;
  bool ascending = false;  // Along the scatter axis.
};

inline IndexLimits LimitsOf(const CheckedCall& checked) {
  return {checked.axis, {checked.indices.length}, checked.indices.wraps, checked.indices.ascending};
}

// The names under which a bad source is reported.
inline ArgumentNames NamesOfSources(const ArgumentNames& names) {
  return {names.updates, names.axis, names.source_indices, {}, {}};
}

// For a call whose `indices` holds coordinate tuples.
inline IndexLimits CoordinateLimits(const Call& call, const CheckedCall& checked) {
  const auto first = call.input.shape.begin();
  return {0, {first, first + call.indices.shape.back()}, checked.indices.wraps};
}

// `indices` is in host memory. Throws ArgumentError for the first bad one in row-major order.
void ScanIndices(const TensorInfo& indices, const IndexLimits& limits, const ArgumentNames& names);

}  // namespace ascend_scatter
