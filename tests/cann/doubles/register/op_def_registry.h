// A double of CANN's header, which records what an OpDef declares. The methods have CANN's
// signatures; the data members are the tests'.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "exe_graph/runtime/contexts.h"
#include "graph/types.h"

// CANN's setters all chain.
#define CHAINED(Owner, Setter, Value, member) \
  Owner& Setter(Value value) {                \
    member = std::move(value);                \
    return *this;                             \
  }

namespace ops {

enum Option : uint8_t { IGNORE, OPTIONAL, REQUIRED };

template <typename Context>
using Hook = ge::graphStatus (*)(Context*);

struct OpParamDef {
  std::string name;
  Option option = IGNORE;
  std::vector<ge::DataType> types = {};
  std::vector<ge::Format> formats = {};
  bool auto_contiguous = false;

  CHAINED(OpParamDef, ParamType, Option, option)
  CHAINED(OpParamDef, DataType, std::vector<ge::DataType>, types)
  CHAINED(OpParamDef, Format, std::vector<ge::Format>, formats)
  OpParamDef& AutoContiguous() {
    auto_contiguous = true;
    return *this;
  }
};

struct OpAttrDef {
  std::string name;
  Option option = REQUIRED;
  gert::RuntimeAttrs::Value default_value = {};

  CHAINED(OpAttrDef, AttrType, Option, option)
  CHAINED(OpAttrDef, Bool, bool, default_value)
  CHAINED(OpAttrDef, Int, int64_t, default_value)
  CHAINED(OpAttrDef, String, std::string, default_value)
};

struct OpAICoreConfig {
  std::map<std::string, bool> flags;

  CHAINED(OpAICoreConfig, DynamicCompileStaticFlag, bool, flags["dynamicCompileStatic"])
  CHAINED(OpAICoreConfig, DynamicFormatFlag, bool, flags["dynamicFormat"])
  CHAINED(OpAICoreConfig, DynamicRankSupportFlag, bool, flags["dynamicRankSupport"])
  CHAINED(OpAICoreConfig, DynamicShapeSupportFlag, bool, flags["dynamicShapeSupport"])
  CHAINED(OpAICoreConfig, NeedCheckSupportFlag, bool, flags["needCheckSupport"])
  CHAINED(OpAICoreConfig, PrecisionReduceFlag, bool, flags["precision_reduce"])
};

struct OpAICoreDef {
  Hook<gert::TilingContext> tiling = nullptr;
  std::map<std::string, std::map<std::string, bool>> chips;

  CHAINED(OpAICoreDef, SetTiling, Hook<gert::TilingContext>, tiling)
  OpAICoreDef& AddConfig(const char* chip, OpAICoreConfig& config) {
    chips[chip] = config.flags;
    return *this;
  }
};

struct OpDef {
  std::string type;
  std::deque<OpParamDef> inputs;
  std::deque<OpParamDef> outputs;
  std::deque<OpAttrDef> attributes;
  Hook<gert::InferShapeContext> infer_shape = nullptr;
  Hook<gert::InferDataTypeContext> infer_data_type = nullptr;
  OpAICoreDef ai_core;

  explicit OpDef(const char* name) : type(name) {}
  OpParamDef& Input(const char* name) { return inputs.emplace_back(OpParamDef{name}); }
  OpParamDef& Output(const char* name) { return outputs.emplace_back(OpParamDef{name}); }
  OpAttrDef& Attr(const char* name) { return attributes.emplace_back(OpAttrDef{name}); }
  OpAICoreDef& AICore() { return ai_core; }
  CHAINED(OpDef, SetInferShape, Hook<gert::InferShapeContext>, infer_shape)
  CHAINED(OpDef, SetInferDataType, Hook<gert::InferDataTypeContext>, infer_data_type)
};

// The one operator that OP_ADD has named.
OpDef Registered();

}  // namespace ops

#undef CHAINED

#define OP_ADD(Type)                         \
  OpDef Registered() { return Type(#Type); } \
  static_assert(true, "OP_ADD takes a semicolon")
