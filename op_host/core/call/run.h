// The one path from a call to its launches. CPU and NPU tensors both take it.
#pragma once

#include <algorithm>
#include <array>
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

// The memory of a call, or of one of its launches.
struct LaunchOperands {
  Memory input;
  Memory indices;
  Memory updates;
  Memory workspace = {};
  Memory positions = {};
  Memory sources = {};
  Memory weights = {};
};

inline LaunchOperands OperandsOf(const ScatterLaunch& launch, const LaunchOperands& call) {
  const auto part = [&](const ScatterPlace& place) {
    const std::array wholes = {call.input, call.indices, call.updates, call.workspace,
                               call.positions};
    const Memory& whole = wholes[static_cast<size_t>(place.memory)];
    const auto offset = static_cast<uint64_t>(place.offset);
    return Memory{whole.address + offset,
                  std::min(static_cast<uint64_t>(place.bytes), whole.bytes - offset)};
  };
  const ScatterPlaces& places = launch.places;
  return {
      part(places.input),     part(places.indices), part(places.updates), part(places.workspace),
      part(places.positions), call.sources,         call.weights};
}

inline ScatterAddresses AddressesOf(const LaunchOperands& operands) {
  const auto at = [](const Memory& memory) { return reinterpret_cast<uint8_t*>(memory.address); };
  return {at(operands.input),     at(operands.indices),   at(operands.updates),
          at(operands.workspace), at(operands.positions), at(operands.sources),
          at(operands.weights)};
}

enum class Operand : uint8_t { kIndices, kUpdates, kSources, kWeights };

// What differs between the places where a call can run. One object serves one call.
class Backend {
 public:
  virtual ~Backend() = default;

  // Comes first, once the arguments are known to be valid. It may refuse the call too.
  virtual Platform Open(const Call& call) = 0;
  // The copy stays alive for the launches.
  virtual TensorInfo ContiguousCopy(const TensorInfo& tensor, Operand operand) = 0;
  virtual TensorInfo IndicesOnHost(const TensorInfo& indices, Operand operand) = 0;
  // Provides the plan's workspace, and runs or queues its launches in order.
  virtual void Launch(const std::shared_ptr<const Plan>& plan, LaunchOperands operands) = 0;
};

// Each throws ArgumentError before anything is written. `forced` is a strategy, or empty.
void RunScatter(Call call, Backend& backend, std::string_view forced);

// `call.indices` holds coordinate tuples. `rows` is contiguous int32, with one entry per tuple.
void RunFlatten(Call call, const TensorInfo& rows, Backend& backend);

}  // namespace ascend_scatter
