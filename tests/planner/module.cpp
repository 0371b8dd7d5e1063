// Shows the tests what the planner tells the kernel.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <map>
#include <string>

#include "op_host/core/planner.h"
#include "python/csrc/cpu_backend.h"
#include "python/csrc/simulated_kernels.h"

namespace py = pybind11;

namespace ascend_scatter {
namespace {

std::map<std::string_view, Plan> Offers(const Simulator& simulator, const Call& call) {
  std::map<std::string_view, Plan> plans;
  const std::optional<Problem> problem = MakeProblem(call, Check(call));
  if (!problem) return plans;
  for (const auto& [strategy, name] : kStrategies) {
    const Offer offer = Ask(strategy, *problem, simulator.platform);
    if (offer.plan) plans[name] = *offer.plan;
  }
  return plans;
}

// A kernel allocates all of its buffers before its first transfer, at which this one faults.
void RunWithoutGm(const KernelLaunch& launch) {
  alignas(512) static uint8_t nowhere = 0;
  SimulateScatter({launch.cores, launch.ub_bytes, 1, false, {}},
                  {&nowhere, &nowhere, &nowhere, &nowhere}, launch.tiling);
}

#define FIELD(Struct, name) def_readonly(#name, &Struct::name)

void BindTiles(py::module_& module) {
  py::class_<ScatterPanel>(module, "Panel")
      .FIELD(ScatterPanel, lane_pitch)
      .FIELD(ScatterPanel, axis_pitch)
      .FIELD(ScatterPanel, bytes);
  py::class_<ScatterTiles>(module, "Tiles")
      .FIELD(ScatterTiles, tile_lanes)
      .FIELD(ScatterTiles, tile_length)
      .FIELD(ScatterTiles, chunk_length)
      .FIELD(ScatterTiles, lane_groups)
      .FIELD(ScatterTiles, sweep_tiles)
      .FIELD(ScatterTiles, windows)
      .FIELD(ScatterTiles, parts)
      .FIELD(ScatterTiles, part_length)
      .FIELD(ScatterTiles, tile_count)
      .FIELD(ScatterTiles, input)
      .FIELD(ScatterTiles, indices)
      .FIELD(ScatterTiles, updates);
  py::class_<ScatterBuckets>(module, "Buckets")
      .FIELD(ScatterBuckets, chunk_length)
      .FIELD(ScatterBuckets, bucket_count)
      .FIELD(ScatterBuckets, bucket_length)
      .FIELD(ScatterBuckets, lane_chunks)
      .FIELD(ScatterBuckets, chunk_count)
      .FIELD(ScatterBuckets, block_bytes)
      .FIELD(ScatterBuckets, spill_slots);
  py::class_<ScatterPartials>(module, "Partials")
      .FIELD(ScatterPartials, slice_length)
      .FIELD(ScatterPartials, slices);
}

void BindPlan(py::module_& module) {
  py::class_<ScatterTask>(module, "Task")
      .FIELD(ScatterTask, index_bytes)
      .FIELD(ScatterTask, target_length)
      .def_property_readonly("element_bytes", &ElementBytes)
      .def_property_readonly("outer", &OuterCount)
      .def_property_readonly("inner", [](const ScatterTask& task) { return task.inner.extent; })
      .def_property_readonly("count", [](const ScatterTask& task) { return task.axis.extent; })
      .def_property_readonly("input_strides", [](const ScatterTask& task) {
        return std::pair(task.inner.strides.input, task.axis.strides.input);
      });
  py::class_<ScatterRows>(module, "Rows")
      .FIELD(ScatterRows, group_lanes)
      .FIELD(ScatterRows, strip_length)
      .FIELD(ScatterRows, strip_pitch)
      .FIELD(ScatterRows, staged_rows)
      .FIELD(ScatterRows, chunk_length)
      .FIELD(ScatterRows, hit_capacity)
      .FIELD(ScatterRows, owners)
      .FIELD(ScatterRows, first_window_rows)
      .FIELD(ScatterRows, strips)
      .FIELD(ScatterRows, unit_count)
      .FIELD(ScatterRows, spill_slots)
      .FIELD(ScatterRows, indices);
  py::class_<ScatterTiling>(module, "Tiling")
      .FIELD(ScatterTiling, task)
      .FIELD(ScatterTiling, tiles)
      .FIELD(ScatterTiling, buckets)
      .FIELD(ScatterTiling, partials)
      .FIELD(ScatterTiling, rows);
  py::class_<KernelLaunch>(module, "Launch")
      .FIELD(KernelLaunch, tiling)
      .FIELD(KernelLaunch, cores)
      .FIELD(KernelLaunch, ub_bytes)
      .def("run_without_gm", &RunWithoutGm);
  py::class_<Plan>(module, "Plan")
      .FIELD(Plan, launches)
      .FIELD(Plan, workspace_bytes)
      .FIELD(Plan, estimated_us);
}

}  // namespace
}  // namespace ascend_scatter

PYBIND11_MODULE(plans, module) {
  ascend_scatter::BindTiles(module);
  ascend_scatter::BindPlan(module);
  module.def("offers", &ascend_scatter::Offers);
}
