#include "sim/vector/repeats.h"

#include <algorithm>
#include <bitset>

namespace sim {
namespace {

using BlockSet = std::bitset<kUsableUbBytes / kBlockBytes>;

size_t NumberOf(const Span& block) { return block.address / kBlockBytes; }

void MarkWritten(const Instruction& instruction, BlockSet& written, const Blocks& destination,
                 uint32_t repeat) {
  for (uint32_t i = 0; i < destination.per_repeat(); ++i) {
    const Span block = destination.At(repeat, i);
    if (written[NumberOf(block)]) {
      instruction.Refuse(kBadParameter, "writes ", UbAddress(block.address), " twice");
    }
    written[NumberOf(block)] = true;
  }
}

void RequireUnwritten(const Instruction& instruction, const BlockSet& written, const Blocks& source,
                      uint32_t repeat) {
  for (uint32_t i = 0; i < source.per_repeat(); ++i) {
    const Span block = source.At(repeat, i);
    if (written[NumberOf(block)]) {
      instruction.Refuse(kBadParameter, "reads ", UbAddress(block.address), " in repeat ", repeat,
                         ", which overlaps its destination");
    }
  }
}

}  // namespace

Blocks::Blocks(const Instruction& instruction, Mode mode, uint32_t repeats, uint32_t repeat_stride)
    : instruction_(&instruction),
      mode_(mode),
      ub_(instruction.core().ub().SpanAt(0, 0)),
      repeats_(repeats),
      repeat_bytes_(repeat_stride * kBlockBytes) {
  instruction.RequireRange("repeatTimes", repeats, 1, UINT8_MAX);
}

Blocks::Blocks(const Instruction& instruction, Mode mode, uint32_t repeats, const View& view,
               const Strides& strides, uint32_t per_repeat)
    : Blocks(instruction, mode, repeats, strides.repeat) {
  if (mode == Mode::kWrite) instruction.RequireRange("dstBlkStride", strides.block, 1, UINT16_MAX);
  for (uint32_t i = 0; i < per_repeat; ++i) Add(view, uint64_t{i} * strides.block * kBlockBytes);
}

void Blocks::Add(const View& view, uint64_t offset) {
  instruction_->RequireAligned(view);
  const uint64_t reach = uint64_t{repeats_ - 1} * repeat_bytes_ + kBlockBytes;
  const uint32_t block = per_repeat_++;
  addresses_[block] = instruction_->Locate(view, offset, reach, mode_).address;
  if (ub_.poison == nullptr) return;
  for (uint32_t repeat = 0; repeat < repeats_; ++repeat) {
    instruction_->Touch(At(repeat, block), mode_);
  }
}

bool Blocks::SameInRepeat(const Blocks& other, uint32_t repeat) const {
  for (uint32_t i = 0; i < per_repeat_; ++i) {
    if (At(repeat, i).address != other.At(repeat, i).address) return false;
  }
  return true;
}

bool Blocks::HasBankConflict() const {
  std::array<uint32_t, chip::kBankGroups> in_group{};
  const uint32_t* const first = addresses_.data();
  for (uint32_t i = 0; i < per_repeat_; ++i) {
    const bool is_new = std::find(first, first + i, first[i]) == first + i;
    if (is_new) ++in_group[first[i] / kBlockBytes % chip::kBankGroups];
  }
  return *std::max_element(in_group.begin(), in_group.end()) >=
         std::clamp(per_repeat_, 2U, kRepeatBlocks);
}

void RequireLegalOverlap(const Instruction& instruction, const Blocks& destination,
                         std::initializer_list<const Blocks*> sources, bool accumulates) {
  BlockSet written;
  for (uint32_t repeat = 0; repeat < destination.repeats(); ++repeat) {
    if (repeat == 0 || !accumulates) MarkWritten(instruction, written, destination, repeat);
    for (const Blocks* source : sources) {
      const bool may_be_same = repeat == 0 || !accumulates || source == *std::rbegin(sources);
      if (may_be_same && source->SameInRepeat(destination, repeat)) continue;
      RequireUnwritten(instruction, written, *source, repeat);
    }
  }
}

void RequireDisjoint(const Instruction& instruction, const Blocks& destination,
                     const Span& source) {
  destination.ForEach([&](uint32_t repeat, uint32_t block) {
    instruction.RequireDisjoint(destination.At(repeat, block), source);
  });
}

void ChargeRepeats(const Instruction& instruction, chip::VectorPrice price, uint32_t repeats,
                   std::initializer_list<const Blocks*> operands) {
  if (std::any_of(operands.begin(), operands.end(),
                  [](const Blocks* operand) { return operand->HasBankConflict(); })) {
    price.per_repeat *= CurrentPrices().bank_conflict_factor;
    price.least *= CurrentPrices().bank_conflict_factor;
  }
  instruction.Charge(price.ForRepeats(repeats));
}

}  // namespace sim
