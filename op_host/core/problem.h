// A checked call reduced to what planning needs: the scatter axis, and the fewest other axes that
// describe the same elements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "op_host/core/call.h"
#include "op_host/core/check.h"
#include "op_kernel/contract/tiling.h"

namespace ascend_scatter {

struct Problem {
  ScatterTask task;  // With no lanes yet: a strategy picks its inner axis by TaskWithInner.
  std::vector<ScatterDim> lane_axes;
  bool deterministic;
};

// Nothing if the call cannot change `input`.
std::optional<Problem> MakeProblem(const Call& call, const CheckedCall& checked);

// The other lane axes become outer ones. With no `inner`, they all do.
ScatterTask TaskWithInner(const Problem& problem, std::optional<size_t> inner);

DType IntegerOfSameWidth(DType dtype);

int64_t OuterCount(const ScatterTask& task);

inline uint32_t ElementBytes(const ScatterTask& task) { return InfoOf(task.dtype).bytes; }

inline bool WidensToFloat(const ScatterTask& task) {
  return task.reduction != Reduction::kNone && InfoOf(task.dtype).is_float &&
         ElementBytes(task) < sizeof(float);
}

// Whether the kernel needs a buffer to turn the loaded indices into int32 positions.
inline bool DecodesIndices(const ScatterTask& task) { return task.index_bytes != 4 || task.wraps; }

inline bool CountsUpdates(const ScatterTask& task) {
  return task.reduction == Reduction::kMean || !task.include_self;
}

}  // namespace ascend_scatter
