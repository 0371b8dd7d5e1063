// Graph mode only. Both refuse whatever is already certain to fail.
#include "op_host/cann/hooks.h"
#include "op_host/cann/prototype.h"
#include "op_host/core/call/check.h"

namespace ascend_scatter::cann {

void InferDataType(gert::InferDataTypeContext& context) {
  const auto input = [&](size_t position) {
    return TensorOfType(context.GetInputDataType(position));
  };
  const Call call = CallOf(input(kVar), input(kIndices), input(kUpdates),
                           Required(context.GetAttrs(), "attributes"));
  const ge::DataType type = GeTypeOf(Check(AssumeRanks(call)).dtype.id);
  if (context.SetOutputDataType(kVar, type) != ge::GRAPH_SUCCESS) RefuseAbsent("output");
}

void InferShape(gert::InferShapeContext& context) {
  const auto input = [&](size_t position) {
    return TensorOf(Required(context.GetInputDesc(position), "input description"),
                    Required(context.GetInputShape(position), "input shape"));
  };
  const Call call = CallOf(input(kVar), input(kIndices), input(kUpdates),
                           Required(context.GetAttrs(), "attributes"));
  Check(AssumeRanks(call));
  gert::Shape& output = Required(context.GetOutputShape(kVar), "output");
  output.SetDimNum(0);
  for (const int64_t extent : InferOutput(call).shape) output.AppendDim(extent);
}

}  // namespace ascend_scatter::cann
