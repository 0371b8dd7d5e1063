// Names, order and defaults are those of CANN's ScatterElementsV2, with one more attribute. The
// type's name differs, because a custom package outranks CANN's own, and would capture the calls of
// torch's built-in scatter.
#include <vector>

#include "op_host/cann/hooks.h"
#include "op_host/cann/prototype.h"
#include "op_host/core/registry.h"
#include "register/op_def_registry.h"

namespace ops {

namespace core = ascend_scatter;
namespace cann = ascend_scatter::cann;

class ScatterElementsV2Custom : public OpDef {
 public:
  explicit ScatterElementsV2Custom(const char* name) : OpDef(name) {
    DeclareTensors();
    Attr("axis").AttrType(OPTIONAL).Int(0);
    Attr("reduction").AttrType(OPTIONAL).String("none");
    Attr("include_self").AttrType(OPTIONAL).Bool(true);
    Attr("bad_indices").AttrType(OPTIONAL).String("auto");
    SetInferShape(cann::Reporting<gert::InferShapeContext, cann::InferShape>);
    SetInferDataType(cann::Reporting<gert::InferDataTypeContext, cann::InferDataType>);
    AICore().SetTiling(cann::Reporting<gert::TilingContext, cann::Tile>);
    DeclareChips();
  }

 private:
  // One column across all the lists is one supported combination.
  void DeclareTensors() {
    std::vector<ge::DataType> data;
    std::vector<ge::DataType> indices;
    for (const core::DTypeInfo& index_dtype : core::kIndexDTypes) {
      for (const core::DTypeInfo& dtype : core::kDTypes) {
        data.push_back(cann::GeTypeOf(dtype.id));
        indices.push_back(cann::GeTypeOf(index_dtype.id));
      }
    }
    const std::vector<ge::Format> formats(data.size(), ge::FORMAT_ND);
    // Without AutoContiguous, aclnn would hand over a view's memory as if it were dense.
    Input("var").ParamType(REQUIRED).DataType(data).Format(formats).AutoContiguous();
    Input("indices").ParamType(REQUIRED).DataType(indices).Format(formats).AutoContiguous();
    Input("updates").ParamType(REQUIRED).DataType(data).Format(formats).AutoContiguous();
    // An output with an input's name is that input, updated in place.
    Output("var").ParamType(REQUIRED).DataType(data).Format(formats);
  }

  // CANN's defaults, except that mixed precision may not narrow a tensor that is updated in place.
  void DeclareChips() {
    OpAICoreConfig config;
    config.DynamicCompileStaticFlag(true)
        .DynamicFormatFlag(true)
        .DynamicRankSupportFlag(true)
        .DynamicShapeSupportFlag(true)
        .NeedCheckSupportFlag(false)
        .PrecisionReduceFlag(false);
    AICore().AddConfig("ascend910b", config).AddConfig("ascend910_93", config);
  }
};

OP_ADD(ScatterElementsV2Custom);

}  // namespace ops
