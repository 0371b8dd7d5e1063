// Doubles of CANN's contexts. The methods have CANN's signatures; the data members are the tests'.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "graph/types.h"

namespace fe {

struct PlatFormInfos {
  int soc_version;
  uint32_t vector_cores;
};

}  // namespace fe

namespace gert {

struct Shape {
  std::vector<int64_t> extents;

  size_t GetDimNum() const { return extents.size(); }
  int64_t GetDim(size_t axis) const { return extents.at(axis); }
  void SetDimNum(size_t rank) { extents.resize(rank); }
  Shape& AppendDim(int64_t extent) {
    extents.push_back(extent);
    return *this;
  }
};

struct StorageShape {
  Shape shape;

  const Shape& GetStorageShape() const { return shape; }
};

struct CompileTimeTensorDesc {
  ge::DataType type;

  ge::DataType GetDataType() const { return type; }
};

// CANN would reinterpret an attribute read as the wrong type. This answers null.
struct RuntimeAttrs {
  using Value = std::variant<bool, int64_t, std::string>;
  std::vector<Value> values;

  template <typename T>
  const T* Find(size_t position) const {
    return position < values.size() ? std::get_if<T>(&values[position]) : nullptr;
  }
  const bool* GetBool(size_t position) const { return Find<bool>(position); }
  const int64_t* GetInt(size_t position) const { return Find<int64_t>(position); }
  const char* GetStr(size_t position) const {
    const auto* text = Find<std::string>(position);
    return text == nullptr ? nullptr : text->c_str();
  }
};

struct ExtendedKernelContext {
  std::vector<CompileTimeTensorDesc> descriptions;
  std::vector<StorageShape> shapes;
  RuntimeAttrs attributes;

  const CompileTimeTensorDesc* GetInputDesc(size_t position) const {
    return position < descriptions.size() ? &descriptions[position] : nullptr;
  }
  const RuntimeAttrs* GetAttrs() const { return &attributes; }
};

struct InferDataTypeContext : ExtendedKernelContext {
  ge::DataType output = ge::DT_UNDEFINED;

  ge::DataType GetInputDataType(size_t position) const {
    return position < descriptions.size() ? descriptions[position].type : ge::DT_UNDEFINED;
  }
  ge::graphStatus SetOutputDataType(size_t position, ge::DataType type) {
    if (position != 0) return ge::GRAPH_FAILED;
    output = type;
    return ge::GRAPH_SUCCESS;
  }
};

struct InferShapeContext : ExtendedKernelContext {
  Shape output = {{7, 7, 7}};  // A graph may infer again, over an earlier answer.

  const Shape* GetInputShape(size_t position) const {
    return position < shapes.size() ? &shapes[position].shape : nullptr;
  }
  Shape* GetOutputShape(size_t position) { return position == 0 ? &output : nullptr; }
};

struct TilingContext : ExtendedKernelContext {
  fe::PlatFormInfos* platform = nullptr;
  int32_t deterministic = 0;
  size_t capacity = 0;
  std::vector<uint8_t> tiling;
  std::vector<size_t> workspaces;
  uint64_t key = UINT64_MAX;
  uint32_t blocks = 0;
  uint32_t schedule_mode = 0;

  const StorageShape* GetInputShape(size_t position) const {
    return position < shapes.size() ? &shapes[position] : nullptr;
  }
  fe::PlatFormInfos* GetPlatformInfo() const { return platform; }
  int32_t GetDeterministic() const { return deterministic; }

  // CANN's buffer is not zeroed either.
  template <typename T>
  T* GetTilingData() {
    if (capacity < sizeof(T)) return nullptr;
    tiling.assign(sizeof(T), 0x5B);
    return reinterpret_cast<T*>(tiling.data());
  }
  size_t* GetWorkspaceSizes(size_t count) {
    workspaces.assign(count, SIZE_MAX);
    return workspaces.data();
  }
  ge::graphStatus SetTilingKey(uint64_t tiling_key) {
    key = tiling_key;
    return ge::GRAPH_SUCCESS;
  }
  ge::graphStatus SetScheduleMode(uint32_t mode) {
    schedule_mode = mode;
    return ge::GRAPH_SUCCESS;
  }
  ge::graphStatus SetBlockDim(uint32_t count) {
    blocks = count;
    return ge::GRAPH_SUCCESS;
  }
};

}  // namespace gert
