#include "op_host/core/call/run.h"

#include <optional>

#include "op_host/core/call/check.h"
#include "op_host/core/call/index_scan.h"
#include "op_host/core/call/overlap.h"
#include "op_host/core/planner/plan_cache.h"
#include "op_host/core/planner/problem.h"
#include "op_host/core/strategies/flatten_coordinates.h"

namespace ascend_scatter {
namespace {

Memory MemoryOf(const TensorInfo& tensor, uint32_t element_bytes) {
  return {tensor.address, SpanBytes(tensor, element_bytes)};
}

void RaiseOnBadIndex(const Call& call, const IndexLimits& limits, Backend& backend) {
  if (!IsEmpty(call.indices)) ScanIndices(backend.IndicesOnHost(call.indices), limits, call.names);
}

bool IsContiguous(const TensorInfo& tensor) {
  const Extents strides = ContiguousStrides(tensor.shape);
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    if (tensor.shape[axis] != 1 && tensor.strides[axis] != strides[axis]) return false;
  }
  return true;
}

}  // namespace

void RunScatter(Call call, Backend& backend, const Strategy* forced) {
  const CheckedCall checked = Check(call);
  const Platform platform = backend.Open(call);
  const Copies copies = CheckOverlap(call, checked);
  if (copies.indices) call.indices = backend.ContiguousCopy(call.indices, Operand::kIndices);
  if (copies.updates && call.updates)
    call.updates = backend.ContiguousCopy(*call.updates, Operand::kUpdates);
  if (checked.raises_on_bad_index) RaiseOnBadIndex(call, LimitsOf(checked), backend);
  const std::optional<Problem> problem = MakeProblem(call, checked);
  if (!problem) return;
  thread_local PlanCache cache;
  backend.Launch(
      forced == nullptr ? cache.PlanFor(*problem, platform)
                        : std::make_shared<const Plan>(ForcedPlan(*forced, *problem, platform)),
      {MemoryOf(call.input, checked.dtype.bytes), MemoryOf(call.indices, checked.index_bytes),
       call.updates ? MemoryOf(*call.updates, checked.dtype.bytes) : Memory()});
}

void RunFlatten(Call call, const TensorInfo& rows, Backend& backend) {
  const CheckedCall checked = CheckCoordinates(call);
  const Platform platform = backend.Open(call);
  // The scatter that follows sees only `rows`, so an overlap with the tuples is refused here.
  CheckOverlap(call, checked);
  if (IsEmpty(call.indices)) return;
  if (!IsContiguous(call.indices))
    call.indices = backend.ContiguousCopy(call.indices, Operand::kIndices);
  const IndexLimits limits = CoordinateLimits(call, checked);
  if (checked.raises_on_bad_index) RaiseOnBadIndex(call, limits, backend);
  const Coordinates tuples = {ElementCount(rows.shape), limits.sizes, checked.index_bytes,
                              checked.wraps};
  backend.Launch(
      std::make_shared<const Plan>(PlanFlatten(tuples, platform)),
      {MemoryOf(rows, sizeof(int32_t)), MemoryOf(call.indices, checked.index_bytes), {}});
}

}  // namespace ascend_scatter
