// What the package build supplies to the entry point, for the simulator. There the key is a
// constant of each kernel; here one function holds them all.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

inline thread_local uint64_t g_tilingKey;

enum KernelMetaType : uint8_t { KERNEL_TYPE_AIV_ONLY };

#define KERNEL_TASK_TYPE_DEFAULT(type) \
  static_assert(type == KERNEL_TYPE_AIV_ONLY, "the simulator has only vector cores")

#define REGISTER_TILING_DEFAULT(Tiling) \
  using RegisteredTiling = Tiling;      \
  static_assert(std::is_trivial_v<Tiling>, "CANN moves a tiling as bytes")

#define GET_TILING_DATA(name, address) \
  RegisteredTiling name;               \
  std::memcpy(&name, address, sizeof(name))

// Spelt as in CANN, whose build searches the preprocessed text for this comparison.
#define TILING_KEY_IS(key) (g_tilingKey == (key))
