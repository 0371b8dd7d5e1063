// The one path from a call to its launches. CPU and NPU tensors both take it.
#pragma once

#include <cstdint>
#include <memory>

#include "op_host/core/call/call.h"
#include "op_host/core/planner/plan.h"
#include "op_host/core/planner/planner.h"
#include "op_host/core/planner/platform.h"

namespace ascend_scatter {

struct Memory {
  uintptr_t address = 0;
  uint64_t bytes = 0;
};

struct LaunchOperands {
  Memory input;
  Memory indices;
  Memory updates;
};

inline ScatterAddresses AddressesOf(const LaunchOperands& operands, uint8_t* workspace) {
  const auto at = [](const Memory& memory) { return reinterpret_cast<uint8_t*>(memory.address); };
  return {at(operands.input), at(operands.indices), at(operands.updates), workspace};
}

enum class Operand : uint8_t { kIndices, kUpdates };

// What differs between the places where a call can run. One object serves one call.
class Backend {
 public:
  virtual ~Backend() = default;

  // Comes first, once the arguments are known to be valid. It may refuse the call too.
  virtual Platform Open(const Call& call) = 0;
  // The copy stays alive for the launches.
  virtual TensorInfo ContiguousCopy(const TensorInfo& tensor, Operand operand) = 0;
  virtual TensorInfo IndicesOnHost(const TensorInfo& indices) = 0;
  // Provides the plan's workspace, and runs or queues its launches in order.
  virtual void Launch(const std::shared_ptr<const Plan>& plan, const LaunchOperands& operands) = 0;
};

// Each throws ArgumentError before anything is written. `forced` may be null.
void RunScatter(Call call, Backend& backend, const Strategy* forced);

// `call.indices` holds coordinate tuples. `rows` is contiguous int32, with one entry per tuple.
void RunFlatten(Call call, const TensorInfo& rows, Backend& backend);

}  // namespace ascend_scatter
