// Operands that are given as repeats of blocks, with strides. They may be interleaved in one
// buffer, so hazards, poison and overlap are judged block by block.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

#include "sim/instruction.h"

namespace sim {

inline constexpr uint32_t kRepeatBlocks = kRepeatBytes / kBlockBytes;

// In blocks, from start to start.
struct Strides {
  uint32_t block;
  uint32_t repeat;
};

class Blocks {
 public:
  static constexpr uint32_t kMostPerRepeat = 16;

  Blocks(const Instruction& instruction, Mode mode, uint32_t repeats, uint32_t repeat_stride);
  Blocks(const Instruction& instruction, Mode mode, uint32_t repeats, const View& view,
         const Strides& strides, uint32_t per_repeat = kRepeatBlocks);

  // Adds one block to every repeat. In the first repeat it is `offset` bytes into `view`.
  void Add(const View& view, uint64_t offset);

  Span At(uint32_t repeat, uint32_t block) const {
    return ub_.Part(addresses_[block] + repeat * repeat_bytes_, kBlockBytes);
  }
  uint32_t repeats() const { return repeats_; }
  uint32_t per_repeat() const { return per_repeat_; }

  bool SameInRepeat(const Blocks& other, uint32_t repeat) const;
  bool HasBankConflict() const;

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (uint32_t repeat = 0; repeat < repeats_; ++repeat) {
      for (uint32_t block = 0; block < per_repeat_; ++block) visit(repeat, block);
    }
  }

 private:
  const Instruction* instruction_;
  Mode mode_;
  Span ub_;
  uint32_t repeats_;
  uint32_t repeat_bytes_;
  uint32_t per_repeat_ = 0;
  std::array<uint32_t, kMostPerRepeat> addresses_{};
};

// Within a repeat, a source is the destination itself or shares no block with it. No repeat reads
// what an earlier one wrote, and no block is written twice. If `accumulates`, every repeat has the
// same destination, and may read it as the last source.
void RequireLegalOverlap(const Instruction& instruction, const Blocks& destination,
                         std::initializer_list<const Blocks*> sources, bool accumulates = false);
void RequireDisjoint(const Instruction& instruction, const Blocks& destination, const Span& source);

void ChargeRepeats(const Instruction& instruction, chip::VectorPrice price, uint32_t repeats,
                   std::initializer_list<const Blocks*> operands);

}  // namespace sim
