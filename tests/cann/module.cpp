// Plays CANN's part: calls the operator's hooks, and launches its entry point in the simulator.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "base/err_msg.h"
#include "op_host/core/planner/platform.h"
#include "register/op_def_registry.h"
#include "sim/launch.h"
#include "tests/cann/binaries.h"
#include "tests/cann/kernel_macros.h"

namespace {

namespace py = pybind11;

using Inputs = std::vector<std::pair<int, std::vector<int64_t>>>;  // Type and shape.
using Attributes = std::vector<gert::RuntimeAttrs::Value>;
using Memory = std::pair<uintptr_t, uint64_t>;  // Address and bytes.

// CANN's wrapper of the entry point skips this much, whatever size the tiling asked for.
constexpr uint64_t kSystemWorkspaceBytes = 16U << 20U;

class Failure : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <typename Context>
Context Called(ops::Hook<Context> hook, Context context, const Inputs& inputs,
               const Attributes& attributes) {
  for (const auto& [type, shape] : inputs) {
    context.descriptions.push_back({static_cast<ge::DataType>(type)});
    context.shapes.push_back({{shape}});
  }
  context.attributes = {attributes};
  recent_error_message = {};
  if (hook(&context) != ge::GRAPH_SUCCESS) throw Failure(recent_error_message.data());
  return context;
}

py::list Describe(const std::deque<ops::OpParamDef>& tensors) {
  py::list described;
  for (const ops::OpParamDef& tensor : tensors) {
    described.append(py::dict(
        py::arg("name") = tensor.name, py::arg("required") = tensor.option == ops::REQUIRED,
        py::arg("types") = std::vector<int>(tensor.types.begin(), tensor.types.end()),
        py::arg("formats") = std::vector<int>(tensor.formats.begin(), tensor.formats.end()),
        py::arg("auto_contiguous") = tensor.auto_contiguous));
  }
  return described;
}

py::dict Definition() {
  const ops::OpDef definition = ops::Registered();
  py::dict defaults;
  for (const ops::OpAttrDef& attribute : definition.attributes) {
    defaults[attribute.name.c_str()] =
        attribute.option == ops::OPTIONAL ? py::cast(attribute.default_value) : py::none();
  }
  return py::dict(py::arg("type") = definition.type,
                  py::arg("inputs") = Describe(definition.inputs),
                  py::arg("outputs") = Describe(definition.outputs),
                  py::arg("attributes") = defaults, py::arg("chips") = definition.ai_core.chips);
}

int InferDataType(const Inputs& inputs, const Attributes& attributes) {
  return Called(ops::Registered().infer_data_type, {}, inputs, attributes).output;
}

std::vector<int64_t> InferShape(const Inputs& inputs, const Attributes& attributes) {
  return Called(ops::Registered().infer_shape, {}, inputs, attributes).output.extents;
}

py::tuple Tile(const Inputs& inputs, const Attributes& attributes, int soc_version,
               uint32_t vector_cores, int32_t deterministic, size_t capacity) {
  fe::PlatFormInfos platform = {soc_version, vector_cores};
  gert::TilingContext context;
  context.platform = &platform;
  context.deterministic = deterministic;
  context.capacity = capacity;
  context = Called(ops::Registered().ai_core.tiling, context, inputs, attributes);
  const py::bytes data(std::string(context.tiling.begin(), context.tiling.end()));
  return py::make_tuple(context.key, context.blocks, context.workspaces, data,
                        context.schedule_mode);
}

// Returns the modelled time.
double Launch(int type, uint64_t key, uint32_t blocks, std::string tiling,
              uint32_t cores_for_sync_all, bool checks, Memory var, Memory indices, Memory updates,
              Memory workspace) {
  const EntryPoint entry_point = BinaryFor(static_cast<ge::DataType>(type));
  if (entry_point == nullptr) throw Failure("no binary has this type");
  const Memory own = {workspace.first + kSystemWorkspaceBytes,
                      workspace.second - std::min(workspace.second, kSystemWorkspaceBytes)};
  const ascend_scatter::Platform chip = ascend_scatter::FindChip("Ascend910B2");
  std::vector<uint8_t> poison = sim::AllPoisoned(own.second);
  sim::LaunchConfig config = {blocks,
                              std::nullopt,
                              chip.clock_mhz,
                              checks,
                              {{"var", var.first, var.second, true},
                               {"indices", indices.first, indices.second, false},
                               {"updates", updates.first, updates.second, false},
                               {"the workspace", own.first, own.second, true, poison.data()}}};
  config.cores_for_sync_all = cores_for_sync_all;
  const auto at = [](Memory memory) { return reinterpret_cast<uint8_t*>(memory.first); };
  g_tilingKey = key;
  return sim::Launch(config,
                     [&] {
                       entry_point(at(var), at(indices), at(updates), at(var), at(own),
                                   reinterpret_cast<uint8_t*>(tiling.data()));
                     })
      .modelled_us;
}

}  // namespace

PYBIND11_MODULE(cann_double, module) {
  py::register_exception<Failure>(module, "Failure");
  module.def("definition", Definition);
  module.def("infer_data_type", InferDataType);
  module.def("infer_shape", InferShape);
  module.def("tile", Tile);
  module.def("launch", Launch);
}
