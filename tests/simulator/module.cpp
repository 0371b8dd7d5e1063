// Lets the tests launch the sample kernels.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <string>
#include <vector>

#include "sim/launch.h"
#include "tests/simulator/bench.h"

namespace py = pybind11;

namespace {

constexpr uint32_t kClockMhz = 1000;
constexpr uint64_t kMaxCalls = 10000;
constexpr size_t kWorkspaceBytes = 1024;

sim::Region RegionOf(const char* name, const py::buffer_info& buffer, bool writable) {
  return {name, reinterpret_cast<uintptr_t>(buffer.ptr),
          static_cast<uint64_t>(buffer.size * buffer.itemsize), writable};
}

py::dict Launch(const std::string& name, int variant, uint32_t cores, bool checks,
                const py::buffer& source, const py::buffer& target, int launches, bool pessimistic,
                std::optional<uint32_t> planned_ub_bytes, bool needs_scalar_work,
                uint32_t cores_for_sync_all) {
  const samples::Kernel kernel = samples::Kernels().at(name);
  const py::buffer_info in = source.request();
  const py::buffer_info out = target.request(true);
  std::vector<uint8_t> workspace(kWorkspaceBytes);
  std::vector<uint8_t> poison = sim::AllPoisoned(kWorkspaceBytes);
  const sim::LaunchConfig config = {
      cores,
      planned_ub_bytes,
      kClockMhz,
      checks,
      {RegionOf("source", in, false),
       RegionOf("target", out, true),
       {"the workspace", reinterpret_cast<uintptr_t>(workspace.data()), kWorkspaceBytes, true,
        poison.data()}},
      false,
      kMaxCalls,
      pessimistic ? chip::PessimisticPrices() : chip::Prices(),
      needs_scalar_work,
      cores_for_sync_all};
  int launch = 0;
  const auto run = [&] {
    samples::Bench bench(static_cast<uint8_t*>(in.ptr), static_cast<uint8_t*>(out.ptr),
                         workspace.data(), variant);
    bench.launch = launch;
    kernel(bench);
    if (bench.ends_with_full_mask) sim::Core::Current().mask().Reset();
  };
  sim::LaunchStats stats{};
  for (; launch < launches; ++launch) stats = sim::Launch(config, run);
  return py::dict(py::arg("gm_bytes") = stats.gm_bytes, py::arg("modelled_us") = stats.modelled_us,
                  py::arg("cycles") = stats.slowest.cycles,
                  py::arg("busy") = stats.slowest.busy_cycles);
}

}  // namespace

PYBIND11_MODULE(sample_kernels, module) {
  py::list names;
  for (const auto& [name, kernel] : samples::Kernels()) names.append(name);
  module.attr("NAMES") = names;
  module.def("launch", &Launch, py::arg("name"), py::arg("variant"), py::arg("cores"),
             py::arg("checks"), py::arg("source"), py::arg("target"), py::arg("launches") = 1,
             py::arg("pessimistic") = false, py::arg("planned_ub_bytes") = py::none(),
             py::arg("needs_scalar_work") = false, py::arg("cores_for_sync_all") = 0);
}
