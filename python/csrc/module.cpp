// ascend_scatter._native: the host core and the simulator, with no dependency on torch.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cmath>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "op_host/core/baseline/estimate.h"
#include "op_host/core/call/check.h"
#include "op_host/core/call/index_scan.h"
#include "op_host/core/call/overlap.h"
#include "op_host/core/planner/plan_cache.h"
#include "python/csrc/cpu_backend.h"
#include "python/csrc/torch_rules.h"

namespace py = pybind11;

namespace ascend_scatter {
namespace {

template <typename Table>
py::tuple NamesOf(const Table& table) {
  py::list names;
  for (const auto& row : table) names.append(NameOf(row));
  return {names};
}

void TranslateError(std::exception_ptr error) {
  try {
    std::rethrow_exception(std::move(error));
  } catch (const ArgumentError& refusal) {
    const ErrorKind kind = refusal.kind();
    py::set_error(kind == ErrorKind::kType    ? PyExc_TypeError
                  : kind == ErrorKind::kValue ? PyExc_ValueError
                                              : PyExc_IndexError,
                  refusal.what());
  }
}

void BindPolicies(py::module_& module) {
  py::class_<BadIndexPolicy>(module, "BadIndexPolicy")
      .def_readonly("name", &BadIndexPolicy::name)
      .def_readonly("wraps", &BadIndexPolicy::wraps)
      .def_readonly("ascending", &BadIndexPolicy::ascending)
      .def_property_readonly("stops", &BadIndexPolicy::stops)
      .def("raises_on_host", &BadIndexPolicy::RaisesOnHost);
  module.attr("BAD_INDEX_POLICIES") =
      std::vector(kBadIndexPolicies.begin(), kBadIndexPolicies.end());
  module.attr("PUBLIC_POLICIES") = NamesOf(kPublicPolicies);
  module.attr("CHECK_INDICES_SETTING") = std::pair(kCheckIndicesVariable, kCheckIndicesValue);
  module.def(
      "scan_indices",
      [](const TensorInfo& indices, size_t axis, int64_t size, bool wraps, std::string_view names) {
        ScanIndices(indices, {axis, {size}, wraps}, ArgumentNames::Parse(names));
      },
      py::call_guard<py::gil_scoped_release>());
}

// A TorchCall only views its strings, so it must not outlive the arguments.
template <bool (*kRule)(const TorchCall&)>
bool AskAboutTorchCall(std::string_view function, std::string_view reduce, std::string_view dtype,
                       std::string_view index_dtype, int64_t index_rank, bool ranks_differ,
                       double alpha, bool include_self, bool has_out) {
  return kRule({function, reduce, dtype, index_dtype, index_rank, ranks_differ, alpha, include_self,
                has_out});
}

void BindTorchRules(py::module_& module) {
  py::list forms;
  for (const TorchForm& row : kTorchForms)
    forms.append(py::make_tuple(row.function, row.reduce, row.reduction));
  module.attr("TORCH_FORMS") = forms;
  module.def("patch_takes_dtype", &PatchTakesDType);
  module.def("only_torch_refuses", &AskAboutTorchCall<OnlyTorchRefuses>);
  module.def("wraps_in_torch_npu", &AskAboutTorchCall<WrapsInTorchNpu>);
  module.def("are_neighbours", &AreNeighbours);
  module.def("axes_before_index_shape", &AxesBeforeIndexShape);
}

void BindCall(py::module_& module) {
  py::class_<TensorInfo>(module, "TensorInfo")
      .def(py::init<std::string, std::string, Extents, Extents, uintptr_t>());
  py::class_<Call>(module, "Call")
      .def(py::init([](TensorInfo input, TensorInfo indices, std::optional<TensorInfo> updates,
                       std::string_view names) {
        Call call;
        call.input = std::move(input);
        call.indices = std::move(indices);
        call.updates = std::move(updates);
        call.names = ArgumentNames::Parse(names);
        return call;
      }))
      .def_readwrite("axis", &Call::axis)
      .def_readwrite("row_axes", &Call::row_axes)
      .def_readwrite("reduction", &Call::reduction)
      .def_readwrite("include_self", &Call::include_self)
      .def_readwrite("bad_indices", &Call::bad_indices)
      .def_readwrite("deterministic", &Call::deterministic)
      .def_readwrite("value", &Call::value)
      .def_readwrite("alpha", &Call::alpha)
      .def_readwrite("positions", &Call::positions)
      .def("gather", [](Call& call, TensorInfo indices, std::optional<TensorInfo> weights,
                        std::string bad_indices) {
        call.gathering = {std::move(indices), std::move(weights), std::move(bad_indices)};
      });
  py::class_<Copies>(module, "Copies")
      .def_readonly("indices", &Copies::indices)
      .def_readonly("updates", &Copies::updates);
  module.attr("MAX_RANK") = kMaxRank;
  BindPolicies(module);
  BindTorchRules(module);
  module.def("check", [](const Call& call) { Check(call); });
  module.def("check_coordinates", [](const Call& call) { CheckCoordinates(call); });
  module.def("check_overlap", [](const Call& call) { return CheckOverlap(call, Check(call)); });
}

Simulator MakeSimulator(std::string_view chip_name, bool checks,
                        std::optional<std::string_view> strategy, std::string_view prices) {
  Platform platform = FindChip(chip_name);
  platform.disabled_strategies = DisabledStrategies();
  return {platform, checks, strategy ? FindStrategy(*strategy) : std::string_view(),
          FindByName(chip::kPriceLists, prices, ErrorKind::kValue, "prices").prices};
}

void Correct(Platform& platform, std::string_view strategy, double added_us, double factor) {
  platform.tuning.corrections[StrategyNumber(strategy)] = {added_us, factor};
}

struct OfferSummary {
  std::string_view strategy;
  std::optional<double> estimated_us;
  std::optional<double> one_index_us;
  int64_t workspace_bytes;
  double rank_us;
  std::string text;  // The plan, or why there is none.
};

OfferSummary SummaryOf(const Plan& plan) {
  const Estimate& estimate = plan.estimate;
  return {plan.decision.name(), estimate.even_us,   estimate.even_us + estimate.one_index_extra_us,
          plan.workspace_bytes, estimate.rank_us(), Describe(plan)};
}

// Nothing if the call needs no launch.
std::optional<OfferSummary> ChosenOffer(const Simulator& simulator, const Call& call) {
  const std::optional<Problem> problem = MakeProblem(call, Check(call), simulator.platform);
  if (!problem) return std::nullopt;
  thread_local PlanCache cache;
  return SummaryOf(*cache.PlanFor(*problem));
}

std::vector<OfferSummary> Offers(const Simulator& simulator, const Call& call) {
  std::vector<OfferSummary> offers;
  const std::optional<Problem> problem = MakeProblem(call, Check(call), simulator.platform);
  if (!problem) return offers;
  for (const std::string_view strategy : kStrategyNames) {
    const Offer offer = OfferOf(strategy, *problem);
    offers.push_back(offer.plan ? SummaryOf(*offer.plan)
                                : OfferSummary{strategy, std::nullopt, std::nullopt, 0, HUGE_VAL,
                                               std::string(offer.refusal)});
  }
  return offers;
}

double BaselineUs(const Simulator& simulator, std::string_view dtype, int64_t index_bytes,
                  bool adds, int64_t rows, int64_t length, int64_t updates) {
  const DTypeInfo& info = FindByName(kDTypes, dtype, ErrorKind::kType, "dtype");
  return baseline::EstimateUs({rows, length, updates},
                              {info.bytes, index_bytes, adds, info.is_float}, simulator.platform);
}

void BindRecords(py::module_& module) {
  py::class_<sim::Activity>(module, "Activity")
      .def_property_readonly(
          "pipe", [](const sim::Activity& activity) { return sim::IndexOf(activity.pipe); })
      .def_readonly("call", &sim::Activity::call)
      .def_readonly("start_cycle", &sim::Activity::start_cycle)
      .def_readonly("cycles", &sim::Activity::cycles);
  py::class_<sim::CoreTime>(module, "CoreTime")
      .def_readonly("cycles", &sim::CoreTime::cycles)
      .def_readonly("busy_cycles", &sim::CoreTime::busy_cycles)
      .def_readonly("timeline", &sim::CoreTime::timeline);
  py::class_<sim::LaunchStats>(module, "LaunchStats")
      .def_readonly("gm_bytes", &sim::LaunchStats::gm_bytes)
      .def_readonly("modelled_us", &sim::LaunchStats::modelled_us)
      .def_readonly("slowest_core", &sim::LaunchStats::slowest_core)
      .def_readonly("slowest", &sim::LaunchStats::slowest);
  py::class_<LaunchRecord>(module, "LaunchRecord")
      .def_readonly("strategy", &LaunchRecord::strategy)
      .def_readonly("cores", &LaunchRecord::cores)
      .def_readonly("stats", &LaunchRecord::stats);
  py::class_<OfferSummary>(module, "Offer")
      .def_readonly("strategy", &OfferSummary::strategy)
      .def_readonly("estimated_us", &OfferSummary::estimated_us)
      .def_readonly("one_index_us", &OfferSummary::one_index_us)
      .def_readonly("workspace_bytes", &OfferSummary::workspace_bytes)
      .def_readonly("rank_us", &OfferSummary::rank_us)
      .def_readonly("text", &OfferSummary::text);
}

void BindSimulator(py::module_& module) {
  py::class_<Platform>(module, "Platform")
      .def_readwrite("vector_cores", &Platform::vector_cores)
      .def_readwrite("clock_mhz", &Platform::clock_mhz)
      .def_readwrite("ub_bytes", &Platform::ub_bytes)
      .def_readwrite("absent_kernels", &Platform::absent_kernels)
      .def("correct", &Correct);
  module.def("find_chip_of_device", &FindChipOfDevice);
  py::class_<Simulator>(module, "Simulator")
      .def(py::init(&MakeSimulator), py::arg("chip"), py::arg("checks") = false,
           py::arg("strategy") = py::none(), py::arg("prices") = "expected")
      .def_readwrite("platform", &Simulator::platform)
      .def_readwrite("traces", &Simulator::traces)
      .def("chosen_offer", &ChosenOffer)
      .def("baseline_us", &BaselineUs)
      .def("offers", &Offers)
      .def("scatter", &ScatterOnCpu, py::call_guard<py::gil_scoped_release>())
      .def("flatten", &FlattenOnCpu, py::call_guard<py::gil_scoped_release>());
}

}  // namespace
}  // namespace ascend_scatter

PYBIND11_MODULE(_native, module) {
  namespace core = ascend_scatter;
  py::register_local_exception_translator(core::TranslateError);
  module.attr("UNKNOWN_EXTENT") = core::kUnknownExtent;
  module.attr("CHIPS") = core::NamesOf(core::kChips);
  module.attr("DTYPES") = core::NamesOf(core::kDTypes);
  module.attr("REDUCTIONS") = core::NamesOf(core::kReductions);
  module.attr("KERNELS") = core::NamesOf(core::kKernels);
  module.attr("STRATEGIES") = core::NamesOf(core::kStrategyNames);
  module.attr("DISABLE_VARIABLE") = core::kDisableVariable;
  module.attr("ABSENCES") = std::pair(core::kIsDisabled, core::kIsNotBuilt);
  module.attr("PIPES") = sim::kPipeNames;
  core::BindCall(module);
  core::BindRecords(module);
  core::BindSimulator(module);
}
