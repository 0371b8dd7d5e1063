// Shows the tests what the planner tells the kernel.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <map>
#include <string>

#include "op_host/core/planner/plan_cache.h"
#include "op_host/core/planner/planner.h"
#include "python/csrc/cpu_backend.h"
#include "python/csrc/simulated_kernels.h"

namespace py = pybind11;

namespace ascend_scatter {
namespace {

using Plans = std::map<std::string_view, Plan>;

Plans OffersFor(const Problem& problem) {
  Plans plans;
  for (const std::string_view strategy : kStrategyNames) {
    if (const auto plan = OfferOf(strategy, problem).plan) plans[strategy] = *plan;
  }
  return plans;
}

Plans Offers(const Simulator& simulator, const Call& call) {
  const std::optional<Problem> problem = MakeProblem(call, Check(call), simulator.platform);
  return problem ? OffersFor(*problem) : Plans();
}

// Each strategy's plan with the decision that it made for the call's size class, and no search.
Plans OffersOfSizeClass(const Simulator& simulator, const Call& call, bool aligned) {
  Plans plans;
  const std::optional<Problem> problem = MakeProblem(call, Check(call), simulator.platform);
  if (!problem) return plans;
  const Rounding rounding = aligned ? Rounding::kAlign : Rounding::kKeepUnaligned;
  for (const auto& [strategy, offer] : OffersFor(SizeClassOf(*problem, rounding))) {
    if (const auto plan = Build(*problem, offer.decision)) plans[strategy] = *plan;
  }
  return plans;
}

// A kernel allocates all of its buffers before its first transfer, at which this one faults.
void RunWithoutGm(const ScatterLaunch& launch) {
  alignas(512) static uint8_t nowhere = 0;
  Simulate({}, launch, {&nowhere, &nowhere, &nowhere, &nowhere, &nowhere, &nowhere, &nowhere});
}

// Each struct becomes a namespace with the fields that the tests read. A buffer is its bytes.
#define FIELD(name) (py::arg(#name) = ToPython(from.name))

template <typename... Fields>
py::object Namespace(Fields... fields) {
  return py::module_::import("types").attr("SimpleNamespace")(std::move(fields)...);
}

int64_t ToPython(int64_t number) { return number; }
int64_t ToPython(UbBuffer buffer) { return TotalBytes(buffer); }
int64_t ToPython(UbDoubleBuffer buffers) { return TotalBytes(buffers.first); }

py::object ToPython(const ScatterTask& from) {
  const Problem problem = {from, {}, false};
  const ScatterDim inner = problem.inner();
  return Namespace(FIELD(index_bytes), FIELD(target_length), FIELD(update_count),
                   py::arg("lanes") = problem.lane_count(), py::arg("inner") = inner.extent,
                   py::arg("second") = from.dims[1].extent,
                   py::arg("input_strides") = std::pair(inner.strides.input, from.axis.input));
}

py::object ToPython(const UbLayout& from) {
  return Namespace(FIELD(burst_pitch), FIELD(bursts_along_axis), FIELD(same_for_all_lanes),
                   FIELD(same_for_all_positions));
}

py::object ToPython(const IndexChunk& from) {
  return Namespace(FIELD(layout), FIELD(length), FIELD(slots));
}
py::object ToPython(const TileGrid& from) {
  return Namespace(FIELD(tile_count), FIELD(tile_lanes), FIELD(tile_length), FIELD(shifts_windows));
}
py::object ToPython(const TileLayouts& from) {
  return Namespace(FIELD(targets), FIELD(indices), FIELD(updates));
}
py::object ToPython(const RowPieces& from) { return Namespace(FIELD(length), FIELD(pitch)); }
py::object ToPython(const RowBatchLayout& from) {
  return Namespace(FIELD(pitch), FIELD(rows), FIELD(result_rows), FIELD(spans_lanes),
                   FIELD(pieces));
}

py::object ToPython(const SortedChunks& from) {
  return Namespace(FIELD(groups), FIELD(per_group), FIELD(bytes), FIELD(slots), FIELD(value_bytes),
                   FIELD(longest_run));
}
py::object ToPython(const Buckets& from) {
  return Namespace(FIELD(count), FIELD(lanes), FIELD(axis_pitch), FIELD(stripe_bits),
                   FIELD(key_bits), FIELD(hashed));
}
py::object ToPython(const BucketTiles& from) {
  return Namespace(FIELD(chunks), FIELD(buckets), FIELD(regrouped_offset), FIELD(stripes_per_tile));
}
py::object ToPython(const SortedRows& from) {
  return Namespace(FIELD(chunks), FIELD(buckets), FIELD(totals_per_chunk), FIELD(batch));
}

py::object ToPython(const SegmentChunks& from) {
  return Namespace(FIELD(groups), FIELD(per_group), FIELD(length), FIELD(batch));
}

py::object ToPython(const NarrowRows& from) {
  return Namespace(FIELD(chunks), FIELD(buckets), FIELD(width), FIELD(pitch), FIELD(slice_rows));
}

#define BUFFER(name, path) (py::arg(#name) = ToPython(from.buffers.path))

template <typename GridTiling>
py::object TilingOf(const GridTiling& from) {
  return Namespace(FIELD(task), FIELD(grid), FIELD(layouts), BUFFER(tile_bytes, tiles),
                   BUFFER(index_bytes, loader.indices), BUFFER(update_bytes, loader.updates));
}

py::object TilingOf(const BucketSortTiling& from) {
  return Namespace(FIELD(task), FIELD(chunks), FIELD(buckets), FIELD(indices), FIELD(updates),
                   BUFFER(index_bytes, loader.indices), BUFFER(update_bytes, loader.updates));
}

py::object TilingOf(const BucketRegroupTiling& from) {
  return Namespace(FIELD(task), FIELD(first_chunks), FIELD(tiles), BUFFER(key_bytes, loader.keys));
}
py::object TilingOf(const BucketMergeTiling& from) {
  return Namespace(FIELD(task), FIELD(tiles), BUFFER(tile_bytes, tiles),
                   BUFFER(key_bytes, loader.keys));
}

py::object TilingOf(const RowSortTiling& from) {
  return Namespace(FIELD(task), FIELD(rows), FIELD(indices), BUFFER(index_bytes, indices));
}

py::object TilingOf(const RowMergeTiling& from) {
  return Namespace(FIELD(task), FIELD(tiles), FIELD(totals_offset), FIELD(batch),
                   BUFFER(list_bytes, hits.ramp));
}

py::object TilingOf(const NarrowPermuteTiling& from) {
  return Namespace(FIELD(task), FIELD(rows), FIELD(chunk_length), FIELD(totals_per_chunk));
}
py::object TilingOf(const NarrowMergeTiling& from) {
  return Namespace(FIELD(task), FIELD(rows), BUFFER(tile_bytes, tile));
}

template <typename Tiling>
py::object SegmentTilingOf(const Tiling& from) {
  return Namespace(FIELD(task), FIELD(chunks), BUFFER(row_bytes, rows),
                   BUFFER(list_bytes, hits.ramp));
}
py::object TilingOf(const SegmentTotalsTiling& from) { return SegmentTilingOf(from); }
py::object TilingOf(const SegmentRowsTiling& from) { return SegmentTilingOf(from); }

py::object TilingOf(const DirectTiling& from) {
  return Namespace(FIELD(task), FIELD(job_count), FIELD(indices), FIELD(lanes_per_job),
                   FIELD(batch), BUFFER(index_bytes, indices), BUFFER(list_bytes, hits.ramp));
}

py::object TilingOf(const RowsTiling& from) {
  return Namespace(FIELD(task), FIELD(job_count), FIELD(indices), FIELD(owners),
                   FIELD(first_window_rows), FIELD(batch), BUFFER(index_bytes, indices),
                   BUFFER(list_bytes, hits.ramp));
}

py::object TilingOf(const TransposeTiling& from) {
  py::list axes;
  for (uint32_t rank = 0; rank < from.rank; ++rank)
    axes.append(std::pair(from.axes[rank].extent, from.axes[rank].piece));
  return Namespace(py::arg("axes") = axes, FIELD(job_count), FIELD(source), FIELD(result),
                   BUFFER(source_bytes, sources), BUFFER(result_bytes, results),
                   BUFFER(offset_bytes, offsets));
}

py::object ToPython(const ScatterPlace& from) {
  return Namespace(py::arg("in_workspace") = from.memory == ScatterMemory::kWorkspace,
                   FIELD(offset), FIELD(bytes));
}

py::object PlacesOf(const ScatterLaunch& launch) {
  const ScatterPlaces& from = launch.places;
  return Namespace(FIELD(input), FIELD(updates), FIELD(workspace));
}

py::object TilingOf(const FlattenTiling& /*from*/) { return py::none(); }

py::object TilingOfLaunch(const ScatterLaunch& launch) {
#define ASCEND_SCATTER_CASE(id, name, ...) \
  if (launch.kernel == Kernel::id) return TilingOf(launch.tiling.name);
  ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_CASE)
#undef ASCEND_SCATTER_CASE
  return py::none();
}

void Bind(py::module_& module) {
  py::class_<ScatterLaunch>(module, "Launch")
      .def_property_readonly("tiling", &TilingOfLaunch)
      .def_property_readonly("element_bytes",
                             [](const ScatterLaunch& launch) { return InfoOf(launch.dtype).bytes; })
      .def_property_readonly("places", &PlacesOf)
      .def_property_readonly("kernel",
                             [](const ScatterLaunch& launch) { return InfoOf(launch.kernel).name; })
      .def_readonly("cores", &ScatterLaunch::cores)
      .def_readonly("ub_bytes", &ScatterLaunch::ub_bytes)
      .def("run_without_gm", &RunWithoutGm);
  py::class_<Plan>(module, "Plan")
      .def_readonly("launches", &Plan::launches)
      .def_readonly("workspace_bytes", &Plan::workspace_bytes)
      .def_property_readonly("estimated_us",
                             [](const Plan& plan) { return plan.estimate.even_us; });
  module.def("offers", &Offers);
  module.def("offers_of_size_class", &OffersOfSizeClass);
}

}  // namespace
}  // namespace ascend_scatter

PYBIND11_MODULE(plans, module) { ascend_scatter::Bind(module); }
