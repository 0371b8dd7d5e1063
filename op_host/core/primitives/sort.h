// The buffers and the cycles of sorting and searching.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "op_host/core/primitives/buffers.h"
#include "op_host/core/primitives/word_ops.h"

namespace ascend_scatter {

// Sort32 takes 255 groups. A list has at most 4095 records, and one list may be almost a whole
// merge.
inline constexpr int64_t kMostSortSlots = 8064;
inline constexpr int64_t kMostMergeSlots = 4032;

constexpr SortBuffers SortBuffersFor(int64_t records) {
  return {BufferOfWords(records * kRecordWords), BufferOfWords(records * kRecordWords)};
}

// For `sections`, each with `lists` lists and `records` records. Equal lists share instructions.
inline double MergeCycles(double records, double lists, double sections, bool equal_lists) {
  double cycles = 0;
  while (lists > 1) {
    double left = 1;
    while (left * kMergeWays < lists) left *= kMergeWays;
    const double merges = std::ceil((lists - left) / (kMergeWays - 1));
    const double merged = records * std::min((lists - left + merges) / lists, 1.0);
    const double calls = equal_lists ? std::min(merges, 2.0) : merges;
    const double copying =
        merged < records ? InstructionCycles(price::kCopy, (records - merged) * kRecordWords) : 0;
    cycles += price::kExpected.after_barrier +
              sections * (calls * price::kMergePerCall + merged * price::kMergePerRecord + copying);
    lists = left;
  }
  return cycles;
}

inline double SortCycles(double records, double sections = 1) {
  const double groups = std::ceil(records / sections / kSortGroup);
  return StepCycles(price::kSort32, sections * groups * kSortGroup * kRecordWords) +
         MergeCycles(groups * kSortGroup, groups, sections, true);
}

inline double SearchCycles(double limits, double keys) {
  const double round =
      GatherCycles(limits) + 2 * TwoInputCycles(limits) + 2 * OneInputCycles(limits);
  return OneInputCycles(limits) + std::ceil(std::log2(keys + 1)) * round;
}

}  // namespace ascend_scatter
