#include "sim/memory/unified_buffer.h"

#include <algorithm>

namespace sim {
namespace {

constexpr size_t kMaxBuffers = 64;
// New UB is filled with this byte. It gives a large positive number in every type, so reading
// unwritten memory spoils the result even with checks off.
constexpr int kJunkByte = 0x5B;

}  // namespace

void Span::Poison() const {
  std::memset(data, kJunkByte, bytes);
  if (poison != nullptr) std::memset(poison, 0xFF, bytes);
}

bool Span::HasPoison() const {
  if (poison == nullptr) return false;
  uint8_t any = 0;
  for (uint32_t i = 0; i < bytes; ++i) any |= poison[i];
  return any != 0;
}

UnifiedBuffer::UnifiedBuffer(std::optional<uint32_t> planned_bytes, bool checks,
                             ScalarAccesses& scalar, Watchdog& watchdog)
    : planned_bytes_(planned_bytes),
      checks_(checks),
      scalar_(&scalar),
      watchdog_(&watchdog),
      data_(new std::array<uint8_t, kUsableUbBytes>) {}

Buffer& UnifiedBuffer::Allocate(uint32_t bytes, Site site) {
  const uint64_t rounded = RoundUpToBlock(bytes);
  if (bytes == 0) Fail(site, kBadParameter, "InitBuffer asks for 0 bytes");
  if (buffers_.size() == kMaxBuffers) {
    Fail(site, kResourceLimit, "InitBuffer makes more than ", kMaxBuffers, " buffers");
  }
  if (used_bytes_ + rounded > kUsableUbBytes) {
    Fail(site, kResourceLimit, "InitBuffer of ", bytes, " bytes at ", UbAddress(used_bytes_),
         " passes the ", kUsableUbBytes, " usable bytes of UB");
  }
  if (planned_bytes_ && used_bytes_ + rounded > *planned_bytes_) {
    Fail(site, kUnlikePlan, "InitBuffer of ", bytes, " bytes at ", UbAddress(used_bytes_),
         " passes the ", *planned_bytes_, " bytes that were planned");
  }
  last_allocation_ = site;
  Buffer& buffer = buffers_.emplace_back(Buffer{used_bytes_, static_cast<uint32_t>(rounded)});
  used_bytes_ += buffer.bytes;
  if (checks_) {
    poison_.resize(used_bytes_);
    blocks_.resize(used_bytes_ / kBlockBytes);
  }
  SpanAt(buffer.address, buffer.bytes).Poison();
  return buffer;
}

void UnifiedBuffer::RequireAllPlannedBytes() const {
  if (planned_bytes_ && used_bytes_ != *planned_bytes_) {
    Fail(last_allocation_, kUnlikePlan, "the last InitBuffer ends at ", used_bytes_, " bytes, but ",
         *planned_bytes_, " were planned");
  }
}

View UnifiedBuffer::ViewOf(const Buffer& buffer) const {
  return {data_->data() + buffer.address,
          &buffer,
          scalar_,
          watchdog_,
          buffer.address,
          buffer.bytes,
          buffer.lease,
          checks_};
}

Span UnifiedBuffer::SpanAt(uint32_t address, uint32_t bytes) {
  return {data_->data() + address, checks_ ? poison_.data() + address : nullptr, address, bytes};
}

void UnifiedBuffer::Record(const Span& span, const Access& access, Mode mode,
                           const PipeOrder& order) {
  if (!checks_) return;
  const uint32_t end = span.address + span.bytes;
  for (uint32_t block = span.address / kBlockBytes; block * kBlockBytes < end; ++block) {
    order.Record(blocks_[block], access, mode,
                 UbAddress(std::max(span.address, block * kBlockBytes)));
  }
}

}  // namespace sim
