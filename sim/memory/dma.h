// Transfers between GM and UB.
#pragma once

#include <cstdint>

#include "sim/instruction.h"

namespace sim {

// Gaps run from the end of one burst to the start of the next.
struct Bursts {
  uint32_t element_bytes;
  uint32_t count;
  uint32_t bytes;
  uint32_t gm_gap_bytes;
  uint32_t ub_gap_blocks;
};

struct Padding {
  bool has_value;
  uint32_t left_elements;
  uint32_t right_elements;
  uint64_t value_bits;
};

// The one burst of DataCopy's count form. Refuses a tail that hardware would silently drop.
Bursts WholeBlocks(const Instruction& copy, uint32_t element_bytes, uint32_t count,
                   const GmView& gm);

void CopyIn(const Instruction& copy, const View& ub, const GmView& gm, const Bursts& bursts,
            const Padding& padding);
void CopyOut(const Instruction& copy, const GmView& gm, const View& ub, const Bursts& bursts);

}  // namespace sim
