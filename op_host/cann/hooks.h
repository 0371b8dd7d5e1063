// What CANN calls, through Reporting. Each throws ArgumentError.
#pragma once

#include "register/op_def_registry.h"

namespace ascend_scatter::cann {

void InferDataType(gert::InferDataTypeContext& context);

void InferShape(gert::InferShapeContext& context);

void Tile(gert::TilingContext& context);

}  // namespace ascend_scatter::cann
