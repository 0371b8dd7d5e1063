// Instructions that move blocks and elements without computing. Poison moves with the data.
#pragma once

#include <cstdint>

#include "sim/instruction.h"
#include "sim/vector/repeats.h"

namespace sim {

// Each repeat reads 16 blocks as the rows of a matrix, and writes its columns one after another.
void TransposeBlocks(const Instruction& transpose, const Blocks& destination, const Blocks& source,
                     size_t element_bytes);

// Fills each block of `destination` with one element of `source`.
void SpreadToBlocks(const Instruction& spread, const Blocks& destination, const View& source,
                    size_t element_bytes);

// Copies the block at each byte offset.
void GatherBlocks(const Instruction& gather, const Blocks& destination, const View& source,
                  const View& offsets);

}  // namespace sim
