// What the package build supplies to the entry point, for the simulator. There the key is a
// constant of each kernel; here one function holds them all.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

// Not for each thread, because the cores of a launch with barriers have their own threads.
inline uint64_t g_tilingKey;

enum KernelMetaType : uint8_t { KERNEL_TYPE_AIV_ONLY, KERNEL_TYPE_MIX_AIV_1_0 };

// NOLINTBEGIN(bugprone-reserved-identifier)
// Spelt as in CANN, whose build finds at most one of these on each line of the preprocessed text.
#define KERNEL_TASK_TYPE_DEFAULT(type) \
  [[maybe_unused]] auto __enable_feature_for_compile_default = type
#define KERNEL_TASK_TYPE(key, type) [[maybe_unused]] auto __enable_feature_for_compile_##key = type
// NOLINTEND(bugprone-reserved-identifier)

#define REGISTER_TILING_DEFAULT(Tiling) \
  using RegisteredTiling = Tiling;      \
  static_assert(std::is_trivial_v<Tiling>, "CANN moves a tiling as bytes")

#define GET_TILING_DATA(name, address) \
  RegisteredTiling name;               \
  std::memcpy(&name, address, sizeof(name))

// Spelt as in CANN, whose build searches the preprocessed text for this comparison.
#define TILING_KEY_IS(key) (g_tilingKey == (key))
