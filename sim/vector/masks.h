// A mask holds one bit per element, lowest first. Both loops here use a temporary array with one
// byte per element, so that the host compiler can vectorise them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "sim/instruction.h"

namespace sim {

inline constexpr size_t kMaskGroup = 64;
inline constexpr uint64_t kEachByte = 0x0101010101010101;

inline bool Bit(const uint8_t* bits, size_t index) {
  return ((bits[index / 8] >> (index % 8)) & 1U) != 0;
}

// `count` is a multiple of kMaskGroup.
template <typename Predicate>
void FillBits(uint8_t* bits, size_t count, Predicate predicate) {
  for (size_t first = 0; first < count; first += kMaskGroup) {
    std::array<uint8_t, kMaskGroup> flags{};
    for (size_t i = 0; i < kMaskGroup; ++i) flags[i] = predicate(first + i) ? 1 : 0;
    for (size_t byte = 0; byte < kMaskGroup / 8; ++byte) {
      // Moves the low bit of byte k to bit 56 + k.
      const uint64_t gathered = LoadAt<uint64_t>(flags.data(), byte) * 0x0102040810204080;
      bits[first / 8 + byte] = static_cast<uint8_t>(gathered >> 56U);
    }
  }
}

template <typename Visit>
void ForEachBit(const uint8_t* bits, size_t count, Visit visit) {
  for (size_t first = 0; first < count; first += kMaskGroup) {
    const size_t length = std::min(kMaskGroup, count - first);
    std::array<uint8_t, kMaskGroup> flags{};
    for (size_t byte = 0; byte * 8 < length; ++byte) {
      // Copies the mask's byte into all eight bytes, and then keeps only bit k of byte k.
      StoreAt(flags.data(), byte, (bits[first / 8 + byte] * kEachByte) & 0x8040201008040201);
    }
    for (size_t i = 0; i < length; ++i) visit(first + i, flags[i] != 0);
  }
}

// An element that was chosen by a poisoned bit is poisoned.
inline void SpreadPoisonOfMask(const Span& chosen, const Span& bits, size_t element_bytes) {
  if (!bits.HasPoison()) return;
  for (size_t i = 0; i < chosen.bytes / element_bytes; ++i) {
    if (Bit(bits.poison, i)) chosen.Part(i * element_bytes, element_bytes).Poison();
  }
}

inline void RequireDefinedBits(const Instruction& instruction, const Span& bits, size_t count) {
  if (bits.poison == nullptr) return;
  constexpr const char* kUse = "as a selection mask";
  instruction.RequireDefined(bits.Part(0, count / 8), kUse);
  for (size_t i = count / 8 * 8; i < count; ++i) {
    if (Bit(bits.poison, i)) instruction.RequireDefined(bits.Part(i / 8, 1), kUse);
  }
}

}  // namespace sim
