// The sort unit: descending and stable, on 8-byte records of a float score and a 32-bit payload.
#pragma once

#include <array>
#include <cstdint>

#include "sim/instruction.h"

namespace sim {

struct SortedList {
  View view;
  uint16_t records;
};

void SortGroups(const Instruction& sort, const View& destination, const View& scores,
                const View& payloads, int32_t groups);
void MergeLists(const Instruction& merge, const View& destination,
                const std::array<SortedList, 4>& lists, uint16_t valid_bits, uint8_t repeats);

}  // namespace sim
