#include "sim/vector/rearranging.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace sim {
namespace {

constexpr uint32_t kRows = Blocks::kMostPerRepeat;

// `plane` is the data or the poison.
template <typename Bits>
void Transpose(const Blocks& destination, const Blocks& source, uint8_t* Span::* plane) {
  constexpr uint32_t kColumns = kBlockBytes / sizeof(Bits);
  for (uint32_t repeat = 0; repeat < source.repeats(); ++repeat) {
    std::array<Bits, size_t{kColumns} * kRows> columns{};
    for (uint32_t row = 0; row < kRows; ++row) {
      const uint8_t* const in = source.At(repeat, row).*plane;
      for (uint32_t i = 0; i < kColumns; ++i) columns[i * kRows + row] = LoadAt<Bits>(in, i);
    }
    for (uint32_t block = 0; block < kRows; ++block) {
      std::memcpy(destination.At(repeat, block).*plane, &columns[size_t{block} * kColumns],
                  kBlockBytes);
    }
  }
}

template <typename Bits>
void FillBlock(uint8_t* block, const uint8_t* elements, size_t index) {
  const Bits value = LoadAt<Bits>(elements, index);
  for (size_t i = 0; i < kBlockBytes / sizeof(Bits); ++i) StoreAt(block, i, value);
}

}  // namespace

void TransposeBlocks(const Instruction& transpose, const Blocks& destination, const Blocks& source,
                     size_t element_bytes) {
  RequireLegalOverlap(transpose, destination, {&source});
  transpose.core().timing().Issue(CurrentPrices().transpose_addresses);
  ChargeRepeats(transpose, CurrentPrices().transpose, source.repeats() * kRows / kRepeatBlocks,
                {&destination, &source});
  const auto move = element_bytes == sizeof(uint16_t) ? Transpose<uint16_t> : Transpose<uint32_t>;
  move(destination, source, &Span::data);
  if (source.At(0, 0).poison != nullptr) move(destination, source, &Span::poison);
}

void SpreadToBlocks(const Instruction& spread, const Blocks& destination, const View& source,
                    size_t element_bytes) {
  const Span in = spread.ReadVector(source, element_bytes * destination.repeats() * kRepeatBlocks);
  RequireLegalOverlap(spread, destination, {});
  RequireDisjoint(spread, destination, in);
  ChargeRepeats(spread, CurrentPrices().one_input, destination.repeats(), {&destination});
  spread.core().mask().Reset();
  const auto fill = element_bytes == sizeof(uint16_t) ? FillBlock<uint16_t> : FillBlock<uint32_t>;
  destination.ForEach([&](uint32_t repeat, uint32_t block) {
    const Span out = destination.At(repeat, block);
    fill(out.data, in.data, repeat * kRepeatBlocks + block);
    if (out.poison != nullptr) fill(out.poison, in.poison, repeat * kRepeatBlocks + block);
  });
}

void GatherBlocks(const Instruction& gather, const Blocks& destination, const View& source,
                  const View& offsets) {
  const Span list =
      gather.ReadVector(offsets, sizeof(uint32_t) * destination.repeats() * kRepeatBlocks);
  gather.RequireDefined(list, "as an address");
  gather.RequireAligned(source);
  RequireLegalOverlap(gather, destination, {});
  RequireDisjoint(gather, destination, list);
  ChargeRepeats(gather, CurrentPrices().gather_blocks, destination.repeats(), {&destination});
  gather.core().mask().Reset();
  uint32_t highest = 0;
  destination.ForEach([&](uint32_t repeat, uint32_t block) {
    const auto offset = list.Load<uint32_t>(repeat * kRepeatBlocks + block);
    if (offset % kBlockBytes != 0) {
      gather.Refuse(kMisaligned, "has the offset ", offset, ", which is not a multiple of ",
                    kBlockBytes);
    }
    highest = std::max(highest, offset);
    const Span in = gather.Read(source, kBlockBytes, offset);
    const Span out = destination.At(repeat, block);
    gather.RequireDisjoint(out, in);
    out.CopyFrom(in);
  });
  // Source and destination must not overlap, even in a part of the source that no offset names.
  RequireDisjoint(gather, destination,
                  gather.Locate(source, 0, uint64_t{highest} + kBlockBytes, Mode::kRead));
}

}  // namespace sim
