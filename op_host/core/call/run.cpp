#include "op_host/core/call/run.h"

#include <optional>

#include "op_host/core/call/check.h"
#include "op_host/core/call/index_scan.h"
#include "op_host/core/call/overlap.h"
#include "op_host/core/passes/flatten.h"
#include "op_host/core/planner/plan_cache.h"
#include "op_host/core/planner/problem.h"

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

// A kernel reads a list of single coordinates at any stride, as it does other indices.
bool MustPackTuples(const TensorInfo& tuples) {
  return !IsEmpty(tuples) && !IsContiguous(tuples) &&
         (tuples.shape.size() > 2 || tuples.shape.back() > 1);
}

// A kernel finds an update's position from its place in UB.
bool SharesUpdatesAmongPositions(const Call& call, const CheckedCall& checked) {
  return call.positions && call.updates && !call.updates->strides.empty() &&
         !IsEmpty(call.indices) && call.updates->strides[checked.axis] == 0;
}

}  // namespace

void RunScatter(Call call, Backend& backend, std::string_view forced) {
  const CheckedCall checked = Check(call);
  const Platform platform = backend.Open(call);
  const Copies copies = CheckOverlap(call, checked);
  if (copies.indices || (HasTuples(call) && MustPackTuples(call.indices)))
    call.indices = backend.ContiguousCopy(call.indices, Operand::kIndices);
  if (call.updates && (copies.updates || SharesUpdatesAmongPositions(call, checked)))
    call.updates = backend.ContiguousCopy(*call.updates, Operand::kUpdates);
  if (checked.raises_on_bad_index)
    RaiseOnBadIndex(call, HasTuples(call) ? CoordinateLimits(call, checked) : LimitsOf(checked),
                    backend);
  RefuseIndicesOfEmptyAxis(call, checked);
  const std::optional<Problem> problem = MakeProblem(call, checked, platform);
  if (!problem) return;
  thread_local PlanCache cache;
  backend.Launch(
      forced.empty() ? cache.PlanFor(*problem)
                     : std::make_shared<const Plan>(ForcedPlan(forced, *problem)),
      {MemoryOf(call.input, checked.dtype.bytes), MemoryOf(call.indices, checked.index_bytes),
       call.updates ? MemoryOf(*call.updates, checked.dtype.bytes) : Memory(), Memory(),
       call.positions ? Memory{*call.positions, SpanBytes(call.input, sizeof(int32_t))}
                      : Memory()});
}

void RunFlatten(Call call, const TensorInfo& rows, Backend& backend) {
  const CheckedCall checked = CheckCoordinates(call);
  const Platform platform = backend.Open(call);
  // The scatter that follows sees only `rows`, so an overlap with the tuples is refused here.
  CheckOverlap(call, checked);
  if (IsEmpty(call.indices)) return;
  if (!IsContiguous(call.indices))
    call.indices = backend.ContiguousCopy(call.indices, Operand::kIndices);
  if (checked.raises_on_bad_index) RaiseOnBadIndex(call, CoordinateLimits(call, checked), backend);
  RefuseIndicesOfEmptyAxis(call, checked);
  backend.Launch(
      std::make_shared<const Plan>(
          PlanFlatten(TuplesOf(call, checked), ElementCount(rows.shape), platform)),
      {MemoryOf(rows, sizeof(int32_t)), MemoryOf(call.indices, checked.index_bytes), {}});
}

}  // namespace ascend_scatter
