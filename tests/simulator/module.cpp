// Lets the tests launch the sample kernels.
#include <pybind11/pybind11.h>

#include <string>

#include "sim/launch.h"
#include "tests/simulator/bench.h"

namespace py = pybind11;

namespace {

sim::Region RegionOf(const char* name, const py::buffer_info& buffer, bool writable) {
  return {name, reinterpret_cast<uintptr_t>(buffer.ptr),
          static_cast<uint64_t>(buffer.size * buffer.itemsize), writable};
}

uint64_t Launch(const std::string& name, int variant, uint32_t cores, bool checks,
                const py::buffer& source, const py::buffer& target) {
  const samples::Kernel kernel = samples::Kernels().at(name);
  const py::buffer_info in = source.request();
  const py::buffer_info out = target.request(true);
  const sim::LaunchConfig config = {
      cores, UINT32_MAX, checks, {RegionOf("source", in, false), RegionOf("target", out, true)}};
  const auto run = [&] {
    samples::Bench bench(static_cast<uint8_t*>(in.ptr), static_cast<uint8_t*>(out.ptr), variant);
    kernel(bench);
  };
  return sim::Launch(config, run).gm_bytes;
}

}  // namespace

PYBIND11_MODULE(sample_kernels, module) {
  py::list names;
  for (const auto& [name, kernel] : samples::Kernels()) names.append(name);
  module.attr("NAMES") = names;
  module.def("launch", &Launch);
}
