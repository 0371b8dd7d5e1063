// Sizing a kernel's list of buffers, and adding it up.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <type_traits>

#include "op_host/core/integers.h"
#include "op_kernel/contract/ub.h"

namespace ascend_scatter {

// The largest size that a UbBuffer holds is far more than UB, so a larger buffer still does not
// fit.
constexpr UbBuffer BufferOfBytes(int64_t bytes) {
  return {static_cast<uint16_t>(std::min<int64_t>(CeilDiv(bytes, kBlockBytes), UINT16_MAX))};
}

constexpr UbBuffer BufferOfWords(int64_t words) { return BufferOfBytes(words * kWordBytes); }
constexpr UbBuffer BufferOfBits(int64_t bits) { return BufferOfBytes(CeilDiv(bits, 8)); }
constexpr UbDoubleBuffer Doubled(UbBuffer buffer) { return {buffer, buffer}; }
constexpr UbDoubleBuffer Repeated(UbBuffer buffer, int times) {
  return {buffer, times > 1 ? buffer : UbBuffer{}};
}

constexpr ScratchBuffers ScratchBuffersFor(int64_t words) {
  return {BufferOfWords(words), BufferOfWords(words), BufferOfBits(words)};
}

// Sort32 takes 255 repeats. A list has at most 4095 records, and one list may be almost a whole
// merge.
inline constexpr int64_t kMostSortSlots = 8064;
inline constexpr int64_t kMostMergeSlots = 4032;

constexpr SortBuffers SortBuffersFor(int64_t records) {
  return {BufferOfWords(records * kRecordWords), BufferOfWords(records * kRecordWords)};
}

// `Buffers` holds nothing but UbBuffers, directly or in nested structs.
template <typename Buffers>
int64_t TotalBytes(const Buffers& buffers) {
  static_assert(alignof(Buffers) == alignof(UbBuffer) &&
                std::has_unique_object_representations_v<Buffers>);
  std::array<uint16_t, sizeof(Buffers) / sizeof(uint16_t)> blocks{};
  std::memcpy(blocks.data(), &buffers, sizeof(buffers));
  return kBlockBytes * std::accumulate(blocks.begin(), blocks.end(), int64_t{0});
}

}  // namespace ascend_scatter
