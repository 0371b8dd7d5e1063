#include "sim/memory/dma.h"

#include <cstring>

namespace sim {
namespace {

constexpr int64_t kMaxBursts = 4095;
constexpr int64_t kMaxBurstBytes = 2097151;

// From CANN 9.1 on, a count of 0 does nothing. Older toolkits may refuse it.
void RequireValid(const Instruction& copy, const View& ub, const Bursts& bursts) {
  copy.RequireAligned(ub);
  copy.RequireRange("blockCount", bursts.count, 1, kMaxBursts);
  copy.RequireRange("blockLen", bursts.bytes, 1, kMaxBurstBytes);
  if (bursts.bytes % bursts.element_bytes != 0) {
    copy.Refuse(kBadParameter, "has blockLen = ", bursts.bytes, ", which is not a multiple of its ",
                bursts.element_bytes, "-byte element");
  }
}

void RequireValid(const Instruction& copy, const Padding& padding, uint32_t element_bytes) {
  copy.RequireRange("leftPadding", padding.left_elements, 0, kBlockBytes / element_bytes);
  copy.RequireRange("rightPadding", padding.right_elements, 0, kBlockBytes / element_bytes);
  if (element_bytes == sizeof(uint64_t) && padding.value_bits != 0) {
    copy.Refuse(kBadParameter, "pads a 64-bit type with a value other than 0");
  }
}

void FillPadding(const Span& filler, const Padding& padding, uint32_t element_bytes) {
  if (!padding.has_value || padding.left_elements + padding.right_elements == 0) {
    filler.Poison();
    return;
  }
  for (uint32_t offset = 0; offset < filler.bytes; offset += element_bytes) {
    std::memcpy(filler.data + offset, &padding.value_bits, element_bytes);
  }
  filler.MarkDefined();
}

double TotalBytes(const Bursts& bursts) { return static_cast<double>(bursts.count) * bursts.bytes; }
uint64_t GmPitch(const Bursts& bursts) { return uint64_t{bursts.bytes} + bursts.gm_gap_bytes; }
uint64_t UbGap(const Bursts& bursts) { return uint64_t{bursts.ub_gap_blocks} * kBlockBytes; }

}  // namespace

Bursts WholeBlocks(const Instruction& copy, uint32_t element_bytes, uint32_t count,
                   const GmView& gm) {
  const int64_t bytes = int64_t{count} * element_bytes;
  copy.RequireRange("count in bytes", bytes, 1, kMaxBurstBytes);
  if (bytes % kBlockBytes != 0) {
    copy.Refuse(kBadParameter, "moves ", bytes, " bytes; hardware drops the last ",
                bytes % kBlockBytes, ", so use DataCopyPad");
  }
  if (gm.address % element_bytes != 0) {
    copy.Refuse(kMisaligned, "has an operand at ", GmAddress(gm.address),
                ", which is not a multiple of ", element_bytes);
  }
  return {element_bytes, 1, static_cast<uint32_t>(bytes), 0, 0};
}

void CopyIn(const Instruction& copy, const View& ub, const GmView& gm, const Bursts& bursts,
            const Padding& padding) {
  RequireValid(copy, ub, bursts);
  RequireValid(copy, padding, bursts.element_bytes);
  Core& core = copy.core();
  if (padding.has_value) core.padding().Write(padding.value_bits, copy.access(), core.order());
  copy.Charge(CurrentPrices().Load(bursts.count, TotalBytes(bursts)), CurrentPrices().load_latency);
  const uint32_t left = padding.left_elements * bursts.element_bytes;
  const uint32_t end = left + bursts.bytes;
  const uint64_t padded =
      RoundUpToBlock(end + uint64_t{padding.right_elements} * bursts.element_bytes);
  for (uint64_t burst = 0; burst < bursts.count; ++burst) {
    const Span span = copy.Write(ub, padded, burst * (padded + UbGap(bursts)));
    const GmSpan source = copy.Gm(gm, burst * GmPitch(bursts), bursts.bytes, Mode::kRead);
    std::memcpy(span.data + left, source.data, bursts.bytes);
    span.MarkDefined();
    if (source.poison != nullptr) std::memcpy(span.poison + left, source.poison, bursts.bytes);
    FillPadding(span.Part(0, left), padding, bursts.element_bytes);
    FillPadding(span.Part(end, padded - end), padding, bursts.element_bytes);
  }
}

void CopyOut(const Instruction& copy, const GmView& gm, const View& ub, const Bursts& bursts) {
  RequireValid(copy, ub, bursts);
  copy.Charge(CurrentPrices().Store(bursts.count, TotalBytes(bursts)),
              CurrentPrices().store_latency);
  const uint64_t ub_pitch = RoundUpToBlock(bursts.bytes) + UbGap(bursts);
  for (uint64_t burst = 0; burst < bursts.count; ++burst) {
    const Span span = copy.Read(ub, bursts.bytes, burst * ub_pitch);
    const GmSpan destination = copy.Gm(gm, burst * GmPitch(bursts), bursts.bytes, Mode::kWrite);
    if (destination.poison != nullptr) {
      std::memcpy(destination.poison, span.poison, bursts.bytes);
    } else {
      copy.RequireDefined(span, "and sends it to GM");
    }
    std::memcpy(destination.data, span.data, bursts.bytes);
  }
}

}  // namespace sim
