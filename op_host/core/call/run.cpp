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
  if (!IsEmpty(call.indices))
    ScanIndices(backend.IndicesOnHost(call.indices, Operand::kIndices), limits, call.names);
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

// Rows in pieces are slow to gather. So they are packed first, if each is used once on average.
bool ShouldPackSources(const TensorInfo& rows, int64_t count) {
  if (IsEmpty(rows) || rows.shape.front() > count) return false;
  const TensorInfo row = {{},
                          {},
                          {rows.shape.begin() + 1, rows.shape.end()},
                          {rows.strides.begin() + 1, rows.strides.end()}};
  return !IsContiguous(row) && SpanBytes(rows, 1) != 1;
}

// Replaces each operand that the kernel cannot read where it is.
void CopyOperands(Call& call, const CheckedCall& checked, Backend& backend) {
  const Copies copies = CheckOverlap(call, checked);
  const auto copy_if = [&](bool needed, TensorInfo& tensor, Operand operand) {
    if (needed) tensor = backend.ContiguousCopy(tensor, operand);
  };
  std::optional<Gathering>& gathering = call.gathering;
  copy_if(copies.indices || (HasTuples(call) && MustPackTuples(call.indices)) ||
              (gathering && !IsContiguous(call.indices)),
          call.indices, Operand::kIndices);
  if (call.updates) {
    copy_if(copies.updates || SharesUpdatesAmongPositions(call, checked) ||
                (gathering && ShouldPackSources(*call.updates, call.indices.shape.front())),
            *call.updates, Operand::kUpdates);
  }
  if (!gathering) return;
  copy_if(copies.sources || !IsContiguous(gathering->indices), gathering->indices,
          Operand::kSources);
  if (std::optional<TensorInfo>& weights = gathering->weights)
    copy_if(copies.weights || !IsContiguous(*weights), *weights, Operand::kWeights);
}

LaunchOperands MemoryOf(const Call& call, const CheckedCall& checked) {
  LaunchOperands memory = {
      MemoryOf(call.input, checked.dtype.bytes), MemoryOf(call.indices, checked.indices.bytes), {}};
  if (call.updates) memory.updates = MemoryOf(*call.updates, checked.dtype.bytes);
  if (call.positions) memory.positions = {*call.positions, SpanBytes(call.input, sizeof(int32_t))};
  if (const std::optional<Gathering>& gathering = call.gathering) {
    memory.sources = MemoryOf(gathering->indices, checked.sources.bytes);
    if (gathering->weights) memory.weights = MemoryOf(*gathering->weights, sizeof(float));
  }
  return memory;
}

}  // namespace

void RunScatter(Call call, Backend& backend, std::string_view forced) {
  const CheckedCall checked = Check(call);
  const Platform platform = backend.Open(call);
  CopyOperands(call, checked, backend);
  if (checked.indices.raises_on_host)
    RaiseOnBadIndex(call, HasTuples(call) ? CoordinateLimits(call, checked) : LimitsOf(checked),
                    backend);
  if (call.gathering && checked.sources.raises_on_host && !IsEmpty(call.indices)) {
    ScanIndices(backend.IndicesOnHost(call.gathering->indices, Operand::kSources),
                {0, {checked.sources.length}, checked.sources.wraps}, NamesOfSources(call.names));
  }
  RefuseIndicesOfEmptyAxis(call, checked);
  const std::optional<Problem> problem = MakeProblem(call, checked, platform);
  if (!problem) return;
  thread_local PlanCache cache;
  backend.Launch(forced.empty() ? cache.PlanFor(*problem)
                                : std::make_shared<const Plan>(ForcedPlan(forced, *problem)),
                 MemoryOf(call, checked));
}

void RunFlatten(Call call, const TensorInfo& rows, Backend& backend) {
  const CheckedCall checked = CheckCoordinates(call);
  const Platform platform = backend.Open(call);
  // The scatter that follows sees only `rows`, so an overlap with the tuples is refused here.
  CheckOverlap(call, checked);
  if (IsEmpty(call.indices)) return;
  if (!IsContiguous(call.indices))
    call.indices = backend.ContiguousCopy(call.indices, Operand::kIndices);
  if (checked.indices.raises_on_host)
    RaiseOnBadIndex(call, CoordinateLimits(call, checked), backend);
  RefuseIndicesOfEmptyAxis(call, checked);
  const auto plan = std::make_shared<const Plan>(
      PlanFlatten(TuplesOf(call, checked), ElementCount(rows.shape), platform));
  if (!HasAllKernels(platform, *plan))
    Refuse(ErrorKind::kValue, "this call cannot be served: ", kIsNotBuilt);
  backend.Launch(
      plan, {MemoryOf(rows, sizeof(int32_t)), MemoryOf(call.indices, checked.indices.bytes), {}});
}

}  // namespace ascend_scatter
