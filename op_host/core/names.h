// The registry's rows as host tables, and look-ups by name.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "op_host/core/errors.h"
#include "op_kernel/contract/registry.h"

namespace ascend_scatter {

struct DTypeInfo {
  DType id;
  std::string_view name;
  uint32_t bytes;
  bool is_float;
};

template <typename Id>
struct Named {
  Id id;
  std::string_view name;
};

#define ASCEND_SCATTER_ROW(id, name, T, bytes, is_float) \
  DTypeInfo{DType::id, name, bytes, is_float},
inline constexpr std::array kDTypes = {ASCEND_SCATTER_DTYPES(ASCEND_SCATTER_ROW)};
#undef ASCEND_SCATTER_ROW

#define ASCEND_SCATTER_ROW(id, name, ...) Named<Reduction>{Reduction::id, name},
inline constexpr std::array kReductions = {ASCEND_SCATTER_REDUCTIONS(ASCEND_SCATTER_ROW)};
#undef ASCEND_SCATTER_ROW

#define ASCEND_SCATTER_ROW(id, name, ...) Named<Strategy>{Strategy::id, name},
inline constexpr std::array kStrategies = {ASCEND_SCATTER_STRATEGIES(ASCEND_SCATTER_ROW)};
#undef ASCEND_SCATTER_ROW

constexpr const DTypeInfo& InfoOf(DType dtype) { return kDTypes[static_cast<size_t>(dtype)]; }

constexpr std::string_view NameOf(Strategy strategy) {
  return kStrategies[static_cast<size_t>(strategy)].name;
}

inline constexpr std::array kIndexDTypes = {InfoOf(DType::kInt32), InfoOf(DType::kInt64)};

// `subject` says whose value `name` is, in the parts of a message.
template <typename Table, typename... Subject>
const typename Table::value_type& FindByName(const Table& table, std::string_view name,
                                             ErrorKind kind, const Subject&... subject) {
  for (const auto& row : table) {
    if (row.name == name) return row;
  }
  std::string choices;
  for (const auto& row : table) choices.append(choices.empty() ? "" : ", ").append(row.name);
  Refuse(kind, subject..., " is '", name, "', but must be one of: ", choices);
}

}  // namespace ascend_scatter
