// Compacting by a mask, and gathering by offsets.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "sim/ascendc/arithmetic.h"
#include "sim/ascendc/tensor.h"
#include "sim/vector/masks.h"

namespace AscendC {

struct GatherMaskParams {
  GatherMaskParams() = default;
  GatherMaskParams(const uint8_t src0BlockStrideIn, const uint16_t repeatTimesIn,
                   const uint16_t src0RepeatStrideIn, const uint8_t src1RepeatStrideIn)
      : src0BlockStride(src0BlockStrideIn),
        repeatTimes(repeatTimesIn),
        src0RepeatStride(src0RepeatStrideIn),
        src1RepeatStride(src1RepeatStrideIn) {}

  uint8_t src0BlockStride = 1;
  uint16_t repeatTimes = 0;
  uint16_t src0RepeatStride = 8;
  uint8_t src1RepeatStride = 8;
};

}  // namespace AscendC

namespace sim {

inline constexpr uint64_t kStaleCount = 0x5B5B5B5B;

template <typename Bits>
size_t Pack(uint8_t* out, const uint8_t* in, const uint8_t* mask, size_t count) {
  size_t kept = 0;
  ForEachBit(mask, count, [&](size_t i, bool set) {
    StoreAt(out, kept, LoadAt<Bits>(in, i));
    kept += set ? 1 : 0;
  });
  return kept;
}

// Copies the element at each byte offset to `out`. `in` points at the source's byte `lowest`.
template <typename Bits>
void Pick(uint8_t* out, const uint8_t* in, const uint8_t* offsets, uint32_t lowest, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    StoreAt(out, i, LoadAt<Bits>(in + (LoadAt<uint32_t>(offsets, i) - lowest), 0));
  }
}

struct OffsetSummary {
  uint32_t lowest = UINT32_MAX;
  uint32_t highest = 0;
  uint32_t any_bits = 0;
};

inline OffsetSummary Summarise(const uint8_t* offsets, size_t count) {
  // Offsets are read as signed so that the loop vectorises: plain x86-64 has no unsigned vector
  // comparison.
  int32_t lowest = INT32_MAX;
  int32_t highest = 0;
  uint32_t any_bits = 0;
  for (size_t i = 0; i < count; ++i) {
    const auto offset = LoadAt<int32_t>(offsets, i);
    lowest = std::min(lowest, offset);
    highest = std::max(highest, offset);
    any_bits |= static_cast<uint32_t>(offset);
  }
  if (lowest < 0) return {any_bits, any_bits, any_bits};
  return {static_cast<uint32_t>(lowest), static_cast<uint32_t>(highest), any_bits};
}

}  // namespace sim

namespace AscendC {

template <typename T, typename U>
void GatherMask(const LocalTensor<T>& dstLocal, const LocalTensor<T>& src0Local,
                const LocalTensor<U>& src1Pattern, const bool reduceMode, const uint32_t mask,
                const GatherMaskParams& gatherMaskParams, uint64_t& rsvdCnt,
                sim::Site site = sim::Site::Here()) {
  static_assert(sim::kIsWordType<T>, "A2/A3 GatherMask takes 16-bit and 32-bit types only");
  static_assert(std::is_same_v<U, sim::BitsOf<T>>,
                "GatherMask's pattern is unsigned and as wide as the data");
  const sim::Instruction gather("GatherMask", sim::Pipe::V, site);
  if (!reduceMode || gatherMaskParams.repeatTimes != 1 || gatherMaskParams.src0BlockStride != 1) {
    gather.Refuse(sim::kNotModelled, "is modelled for one contiguous repeat in counter mode");
  }
  const size_t count = sim::CheckedCount(gather, mask);
  // Hardware may write anything after the kept elements, so room for all `count` counts as written.
  const sim::Span out =
      gather.WriteVector(sim::ViewOf(dstLocal), sim::RoundUpToBlock(count * sizeof(T)));
  const sim::Span in = gather.ReadVector(sim::ViewOf(src0Local), count * sizeof(T));
  const sim::Span bits = gather.ReadVector(sim::ViewOf(src1Pattern), (count + 7) / 8);
  gather.RequireDisjoint(out, in);
  gather.RequireDisjoint(out, bits);
  sim::RequireDefinedBits(gather, bits, count);
  gather.Charge(sim::CurrentPrices().gather_mask.ForBytes(in.bytes));
  // The library leaves the element count in the mask register. A later call would read that number
  // as a pattern of bits, so no element is sure to take part.
  gather.core().mask().LeavePartial(0, gather.access());
  const size_t kept = sim::Pack<U>(out.data, in.data, bits.data, count);
  out.MarkDefined();
  if (in.HasPoison()) sim::Pack<U>(out.poison, in.poison, bits.data, count);
  out.Part(kept * sizeof(T), out.bytes - kept * sizeof(T)).Poison();
  gather.core().kept_count() = {gather.access(), static_cast<int64_t>(kept)};
  // The library reads the count without the V_S flag that its manual asks for. With auto-sync off,
  // nothing is known to add that flag. So `rsvdCnt` is junk here, and only get_rsvd_cnt gives the
  // count.
  rsvdCnt = sim::kStaleCount;
}

template <typename T>
void Gather(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal,
            const LocalTensor<uint32_t>& srcOffsetLocal, const uint32_t srcBaseAddr,
            const uint32_t count, sim::Site site = sim::Site::Here()) {
  static_assert(sim::kIsWordType<T>, "A2/A3 Gather takes 16-bit and 32-bit types only");
  const sim::Instruction gather("Gather", sim::Pipe::V, site);
  const sim::View& source = sim::ViewOf(srcLocal);
  // The library keeps the number of whole repeats in a uint8.
  gather.RequireRange("count", count, 1, 256 * sim::kRepeatBytes / sizeof(T) - 1);
  gather.RequireAligned(source);
  const sim::Span out = gather.WriteVector(sim::ViewOf(dstLocal), count * sizeof(T));
  const sim::Span offsets =
      gather.ReadVector(sim::ViewOf(srcOffsetLocal), count * sizeof(uint32_t));
  gather.RequireDefined(offsets, "as an address");
  gather.RequireDisjoint(out, offsets);
  // Everything between the lowest and the highest offset counts as read.
  const auto [lowest, highest, any_bits] = sim::Summarise(offsets.data, count);
  const sim::Span in =
      gather.Read(source, highest - lowest + sizeof(T), uint64_t{srcBaseAddr} + lowest);
  if ((srcBaseAddr | any_bits) % sizeof(T) != 0) {
    gather.Refuse(sim::kMisaligned, "reads ", sim::UbAddress(in.address),
                  " onwards by a base or offset that is not a multiple of ", sizeof(T));
  }
  // Source and destination must not overlap, even in a part of the source that no offset names.
  gather.RequireDisjoint(
      out, gather.core().ub().SpanAt(source.address, in.address + in.bytes - source.address));
  const chip::VectorPrice& price =
      sizeof(T) == 2 ? sim::CurrentPrices().gather16 : sim::CurrentPrices().gather32;
  gather.Charge(price.ForBytes(out.bytes) * sim::CurrentPrices().gather_factor);
  // The library does not restore the mask that it set for the last repeat.
  gather.core().mask().LeavePartial((count - 1) % uint32_t{sim::kRepeatBytes / sizeof(T)} + 1,
                                    gather.access());
  sim::Pick<sim::BitsOf<T>>(out.data, in.data, offsets.data, lowest, count);
  out.MarkDefined();
  if (in.HasPoison()) sim::Pick<sim::BitsOf<T>>(out.poison, in.poison, offsets.data, lowest, count);
}

}  // namespace AscendC

inline int64_t get_rsvd_cnt(sim::Site site = sim::Site::Here()) {
  const sim::Instruction read("get_rsvd_cnt", sim::Pipe::S, site);
  const auto& [writer, value] = read.core().kept_count();
  if (writer.serial == 0) read.Refuse(sim::kPoison, "reads a count that no GatherMask has left");
  if (!read.core().order().HasFinished(writer, sim::Pipe::S)) {
    read.Refuse(sim::kUnordered, "reads the count while ", writer, " at ", writer.site,
                " may still be running; put the flag pair V_S between them");
  }
  return value;
}
