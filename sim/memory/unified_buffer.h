#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "chip/memory.h"
#include "sim/hazards/pipe_order.h"
#include "sim/hazards/watchdog.h"

namespace sim {

using chip::kBlockBytes;
using chip::kRepeatBytes;
using chip::kUsableUbBytes;

constexpr uint64_t RoundUpToBlock(uint64_t bytes) {
  return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
}

// One InitBuffer allocation. A queue increases `lease` whenever it passes the buffer on. Tensors
// that hold an older value are then invalid.
struct Buffer {
  uint32_t address;
  uint32_t bytes;
  uint32_t lease = 0;
};

// What a LocalTensor refers to.
struct View {
  uint8_t* data = nullptr;
  const Buffer* buffer = nullptr;
  ScalarAccesses* scalar = nullptr;
  Watchdog* watchdog = nullptr;
  uint32_t address = 0;
  uint32_t bytes = 0;
  uint32_t lease = 0;
  bool checked = false;
};

template <typename T>
T LoadAt(const uint8_t* bytes, size_t index) {
  T value;
  std::memcpy(&value, bytes + index * sizeof(T), sizeof(T));
  return value;
}

template <typename T>
void StoreAt(uint8_t* bytes, size_t index, T value) {
  std::memcpy(bytes + index * sizeof(T), &value, sizeof(T));
}

// Bytes of UB that an instruction may use, now that its access has been checked.
struct Span {
  uint8_t* data;
  uint8_t* poison;  // One bit per bit of `data`, as masks need. Null with checks off.
  uint32_t address;
  uint32_t bytes;

  template <typename T>
  T Load(size_t index) const {
    return LoadAt<T>(data, index);
  }

  template <typename Bits>
  Bits PoisonOf(size_t index) const {
    return LoadAt<Bits>(poison, index);
  }

  Span Part(size_t offset, size_t length) const {
    return {data + offset, poison != nullptr ? poison + offset : nullptr,
            static_cast<uint32_t>(address + offset), static_cast<uint32_t>(length)};
  }

  // `source` has the same size. Its poison is copied too.
  void CopyFrom(const Span& source) const {
    std::memcpy(data, source.data, bytes);
    if (poison != nullptr) std::memcpy(poison, source.poison, bytes);
  }

  void MarkDefined() const {
    if (poison != nullptr) std::memset(poison, 0, bytes);
  }

  void Poison() const;
  bool HasPoison() const;
};

// One core's UB: its allocations, which bits are poisoned, and who last touched each block.
class UnifiedBuffer {
 public:
  UnifiedBuffer(std::optional<uint32_t> planned_bytes, bool checks, ScalarAccesses& scalar,
                Watchdog& watchdog);

  Buffer& Allocate(uint32_t bytes, Site site);
  void RequireAllPlannedBytes() const;
  View ViewOf(const Buffer& buffer) const;
  Span SpanAt(uint32_t address, uint32_t bytes);

  // Vector and DMA operands start on a block, so tracking whole blocks misses no hazard.
  void Record(const Span& span, const Access& access, Mode mode, const PipeOrder& order);

 private:
  std::optional<uint32_t> planned_bytes_;
  Site last_allocation_ = kNowhere;
  uint32_t used_bytes_ = 0;
  bool checks_;
  ScalarAccesses* scalar_;
  Watchdog* watchdog_;
  std::unique_ptr<std::array<uint8_t, kUsableUbBytes>> data_;
  std::vector<uint8_t> poison_;
  std::vector<History> blocks_;
  std::deque<Buffer> buffers_;
};

}  // namespace sim
