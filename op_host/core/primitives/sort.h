// The buffers and the cycles of sorting and searching.
#pragma once

#include <cmath>
#include <cstdint>

#include "op_host/core/primitives/buffers.h"
#include "op_host/core/primitives/word_ops.h"

namespace ascend_scatter {

// Each of the two arrays that Unzip makes needs room for sentinels in front and padding behind.
inline constexpr int64_t kUnzipSlack = 128;

constexpr SortBuffers SortBuffersFor(int64_t records) {
  return {BufferOfWords(records * kRecordWords), BufferOfWords(records * kRecordWords)};
}

inline double SortCycles(double records) {
  double lists = std::ceil(records / kSortGroup);
  const double total = lists * kSortGroup;
  double cycles = StepCycles(price::kSort32, total * kRecordWords);
  while (lists > 1) {
    lists = std::ceil(lists / kMergeWays);
    cycles += price::kExpected.after_barrier + lists * price::kMergePerCall +
              total * price::kMergePerRecord;
  }
  return cycles;
}

inline double UnzipCycles(double records) {
  return OneInputCycles(records) + InstructionCycles(price::kGather32, records) +
         GatherCycles(records);
}

// FindLastAtLeast, for targets that may each move past `reach` keys.
inline double SearchCycles(double targets, double reach) {
  const double round = 2 * OneInputCycles(targets) + GatherCycles(targets) + MarkCycles(targets) +
                       ReplaceMarkedCycles(targets);
  return std::ceil(std::log2(std::max(reach, 1.0))) * round;
}

}  // namespace ascend_scatter
