// Runs the baseline kernel in the simulator.
#include <pybind11/pybind11.h>

#include <stdexcept>
#include <string_view>

#include "benchmarks/baseline/kernel.h"
#include "op_host/core/planner/platform.h"
#include "op_kernel/primitives/arithmetic_mode.h"
#include "sim/launch.h"

namespace baseline {
namespace {

struct Job {
  Platform platform;
  bool checks;
  Shape shape;
  uint32_t index_bytes;
  uintptr_t input;
  uintptr_t indices;
  uintptr_t updates;
};

template <typename T, bool kAdds>
double Run(const Job& job) {
  using Chosen = Kernel<T, kAdds>;
  const int64_t index_slot_bytes = job.index_bytes == 8 ? 12 : 4;
  const Tiling tiling = MakeTiling(job.shape, job.platform.vector_cores, Chosen::kValueSlotBytes,
                                   Chosen::kValueSlotBytes + index_slot_bytes);
  const auto targets = static_cast<uint64_t>(job.shape.rows * job.shape.length);
  const auto updates = static_cast<uint64_t>(job.shape.rows * job.shape.updates);
  const sim::LaunchConfig config = {tiling.cores,
                                    std::nullopt,
                                    job.platform.clock_mhz,
                                    job.checks,
                                    {{"input", job.input, targets * sizeof(T), true},
                                     {"indices", job.indices, updates * job.index_bytes, false},
                                     {"updates", job.updates, updates * sizeof(T), false}}};
  const auto kernel = [&] {
    const ArithmeticMode mode;
    const AscendC::TPipe pipe;
    Chosen(tiling, job.index_bytes)
        .Run(reinterpret_cast<uint8_t*>(job.input), reinterpret_cast<uint8_t*>(job.indices),
             reinterpret_cast<uint8_t*>(job.updates));
  };
  return sim::Launch(config, kernel).modelled_us;
}

double Scatter(std::string_view chip, bool checks, std::string_view dtype, bool adds, int64_t rows,
               int64_t length, int64_t count, uint32_t index_bytes, uintptr_t input,
               uintptr_t indices, uintptr_t updates) {
  const Job job = {FindChip(chip), checks, {rows, length, count}, index_bytes, input,
                   indices,        updates};
#define BASELINE_CASE(id, name, T, ...) \
  if (dtype == (name)) return adds ? Run<T, true>(job) : Run<T, false>(job);
  ASCEND_SCATTER_DTYPES(BASELINE_CASE)
#undef BASELINE_CASE
  throw std::invalid_argument("the baseline does not know this dtype");
}

}  // namespace
}  // namespace baseline

PYBIND11_MODULE(baseline_kernel, module) { module.def("scatter", &baseline::Scatter); }
