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

// The registry says what each trait means.
struct ReductionInfo {
  Reduction id;
  std::string_view name;
  Identity identity;
  bool needs_count;
  Reordering reordering;
  bool takes_alpha;
  bool has_pairs;
  Reduction on_bool;

  // False if an update simply replaces the old value.
  constexpr bool combines() const { return identity != Identity::kNone; }
};

struct KernelInfo {
  Kernel id;
  std::string_view name;
  uint32_t types;
  bool in_package;
  uint32_t number;

  constexpr uint32_t bit() const { return 1U << number; }
  constexpr bool Takes(DType dtype) const {
    return ((types >> static_cast<uint32_t>(dtype)) & 1U) != 0;
  }
};

#define ASCEND_SCATTER_ROW(id, name, T, bytes, is_float) \
  DTypeInfo{DType::id, name, bytes, is_float},
inline constexpr std::array kDTypes = {ASCEND_SCATTER_DTYPES(ASCEND_SCATTER_ROW)};
#undef ASCEND_SCATTER_ROW

#define ASCEND_SCATTER_ROW(id, name, Reducer, identity, needs_count, reordering, takes_alpha, \
                           has_pairs, on_bool)                                                \
  ReductionInfo{Reduction::id,          name,        Identity::identity, needs_count,         \
                Reordering::reordering, takes_alpha, has_pairs,          Reduction::on_bool},
inline constexpr std::array kReductions = {ASCEND_SCATTER_REDUCTIONS(ASCEND_SCATTER_ROW)};
#undef ASCEND_SCATTER_ROW

#define ASCEND_SCATTER_ROW(id, name, Tiling, types, in_package, number) \
  KernelInfo{Kernel::id, #name, types, in_package, number},
inline constexpr std::array kKernels = {ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_ROW)};
#undef ASCEND_SCATTER_ROW

// What a user can force. "transposed" is any strategy inside the pass that transposes.
inline constexpr std::string_view kTransposed = "transposed";
#define ASCEND_SCATTER_ROW(name, ...) std::string_view(name),
inline constexpr std::array kStrategyNames = {ASCEND_SCATTER_STRATEGIES(ASCEND_SCATTER_ROW)
                                                  kTransposed};
#undef ASCEND_SCATTER_ROW

constexpr const DTypeInfo& InfoOf(DType dtype) { return kDTypes[static_cast<size_t>(dtype)]; }
constexpr const ReductionInfo& InfoOf(Reduction reduction) {
  return kReductions[static_cast<size_t>(reduction)];
}
constexpr const KernelInfo& InfoOf(Kernel kernel) { return kKernels[static_cast<size_t>(kernel)]; }

inline constexpr std::array kIndexDTypes = {InfoOf(DType::kInt32), InfoOf(DType::kInt64)};

inline std::string_view NameOf(std::string_view name) { return name; }
template <typename Row>
std::string_view NameOf(const Row& row) {
  return row.name;
}

// `subject` says whose value `name` is, in the parts of a message. The message leaves out private
// names, which start with an underscore.
template <typename Table, typename... Subject>
const typename Table::value_type& FindByName(const Table& table, std::string_view name,
                                             ErrorKind kind, const Subject&... subject) {
  for (const auto& row : table) {
    if (NameOf(row) == name) return row;
  }
  std::string choices;
  for (const auto& row : table) {
    if (NameOf(row)[0] != '_') choices.append(choices.empty() ? "" : ", ").append(NameOf(row));
  }
  Refuse(kind, subject..., " is '", name, "', but must be one of: ", choices);
}

}  // namespace ascend_scatter
