#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace sim {

enum class Pipe : uint8_t { S, V, MTE2, MTE3 };
inline constexpr size_t kPipeCount = 4;
inline constexpr std::array<const char*, kPipeCount> kPipeNames = {"S", "V", "MTE2", "MTE3"};

constexpr size_t IndexOf(Pipe pipe) { return static_cast<size_t>(pipe); }

}  // namespace sim
