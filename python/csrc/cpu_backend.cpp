#include "python/csrc/cpu_backend.h"

#include <algorithm>
#include <array>
#include <utility>

#include "op_host/core/call/raw_types.h"
#include "op_host/core/call/run.h"
#include "op_host/core/integers.h"
#include "python/csrc/simulated_kernels.h"

namespace ascend_scatter {
namespace {

// Like the device's allocator, this aligns memory and does not zero it.
struct alignas(512) Page {
  std::array<uint8_t, 512> bytes;

  Page() { bytes.fill(0x5B); }
};

// Thousands of calls per element: far more than any strategy makes, on the worst of data.
uint64_t MaxCalls(const Call& call) {
  double elements = 0;
  for (const TensorInfo* tensor : {&call.input, &call.indices}) {
    double count = 1;
    for (const int64_t extent : tensor->shape) count *= static_cast<double>(extent);
    elements += count;
  }
  return static_cast<uint64_t>(std::min(0x1p24 + 0x1p12 * elements, 0x1p63));
}

int64_t ElementBytesOf(std::string_view dtype) {
  const RawType* raw = FindRawType(dtype);
  return (raw != nullptr ? InfoOf(raw->integer)
                         : FindByName(kDTypes, dtype, ErrorKind::kType, "dtype"))
      .bytes;
}

// Copies the elements at `from`, over the axes from `axis` on. Returns the end of the copy.
uint8_t* CopyAxes(uint8_t* to, const uint8_t* from, const TensorInfo& tensor, size_t axis,
                  int64_t element_bytes) {
  if (axis == tensor.shape.size()) return std::copy_n(from, element_bytes, to);
  for (int64_t i = 0; i < tensor.shape[axis]; ++i) {
    to = CopyAxes(to, from + i * tensor.strides[axis] * element_bytes, tensor, axis + 1,
                  element_bytes);
  }
  return to;
}

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(const Simulator& simulator) : simulator_(simulator) {}

  std::vector<LaunchRecord> TakeRecords() { return std::move(records_); }

  Platform Open(const Call& call) override {
    max_calls_ = MaxCalls(call);
    return simulator_.platform;
  }

  TensorInfo ContiguousCopy(const TensorInfo& tensor, Operand /*operand*/) override {
    const int64_t element_bytes = ElementBytesOf(tensor.dtype);
    uint8_t* copy = Allocate(ElementCount(tensor.shape) * element_bytes);
    CopyAxes(copy, reinterpret_cast<const uint8_t*>(tensor.address), tensor, 0, element_bytes);
    return {tensor.dtype, tensor.device, tensor.shape, ContiguousStrides(tensor.shape),
            reinterpret_cast<uintptr_t>(copy)};
  }

  TensorInfo IndicesOnHost(const TensorInfo& indices, Operand /*operand*/) override {
    return indices;
  }

  void Launch(const std::shared_ptr<const Plan>& plan, LaunchOperands operands) override {
    const auto workspace_bytes = static_cast<size_t>(plan->workspace_bytes);
    operands.workspace = {reinterpret_cast<uintptr_t>(Allocate(plan->workspace_bytes)),
                          workspace_bytes};
    std::vector<uint8_t> poison = sim::AllPoisoned(simulator_.checks ? workspace_bytes : 0);
    sim::LaunchConfig config{};
    config.clock_mhz = simulator_.platform.clock_mhz;
    config.checks = simulator_.checks;
    config.traces = simulator_.traces;
    config.prices = simulator_.prices;
    config.max_calls = max_calls_;
    const auto region = [&](const char* name, const Memory& memory, bool writable) {
      const uintptr_t offset = memory.address - operands.workspace.address;
      return sim::Region{name, memory.address, memory.bytes, writable,
                         offset < poison.size() ? &poison[offset] : nullptr};
    };
    for (const ScatterLaunch& launch : plan->launches) {
      const LaunchOperands own = OperandsOf(launch, operands);
      config.regions = {
          region("input", own.input, true),         region("indices", own.indices, false),
          region("updates", own.updates, false),    region("the workspace", own.workspace, true),
          region("positions", own.positions, true), region("the sources", own.sources, false),
          region("the weights", own.weights, false)};
      const bool flattens = launch.kernel == Kernel::kFlattenCoordinates;
      records_.push_back({flattens ? InfoOf(launch.kernel).name : plan->decision.name(),
                          launch.cores, Simulate(config, launch, AddressesOf(own))});
    }
  }

 private:
  uint8_t* Allocate(int64_t bytes) {
    const auto pages = static_cast<size_t>(CeilDiv(bytes, sizeof(Page)));
    return reinterpret_cast<uint8_t*>(allocations_.emplace_back(pages).data());
  }

  const Simulator& simulator_;
  uint64_t max_calls_ = 0;
  std::vector<std::vector<Page>> allocations_;
  std::vector<LaunchRecord> records_;
};

}  // namespace

std::vector<LaunchRecord> ScatterOnCpu(const Simulator& simulator, const Call& call) {
  CpuBackend backend(simulator);
  RunScatter(call, backend, simulator.forced_strategy);
  return backend.TakeRecords();
}

std::vector<LaunchRecord> FlattenOnCpu(const Simulator& simulator, const Call& call,
                                       const TensorInfo& rows) {
  CpuBackend backend(simulator);
  RunFlatten(call, rows, backend);
  return backend.TakeRecords();
}

}  // namespace ascend_scatter
