// The cycles of the kernel's primitives. A vector step includes the barrier that ends it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "chip/prices.h"
#include "op_kernel/contract/ub.h"

namespace ascend_scatter {

inline double InWholeSteps(double words) {
  return std::ceil(words / kTransposedWords) * kTransposedWords;
}

struct Costs : chip::Prices {
  // The kernel's own work on pipe S, for so many calls of its functions.
  double Calls(double calls) const { return calls * function_call; }

  // On pipe S, for one vector step.
  double IssueStep() const { return vector_issue + issue + Calls(3); }

  // For an instruction with no barrier after it.
  double Instruction(const chip::VectorPrice& price, double words) const {
    return price.ForRepeats(std::ceil(words / kRepeatWords));
  }

  double Step(const chip::VectorPrice& price, double words) const {
    return Instruction(price, words) + after_barrier;
  }

  // Fill, Offset, Scale, AtMost, the shifts and the conversions.
  double OneInput(double words) const { return Step(one_input, words); }
  // AddWords, and combining two vectors.
  double TwoInputs(double words) const { return Step(two_inputs, words); }
  double Mark(double words) const { return Step(compare, words); }
  double Gather(double words) const { return Step(gather32, words); }

  double ReplaceMarked(double words) const {
    return chip::kStepsBeforeSelect * OneInput(1) + TwoInputs(words);
  }

  // Pipe S waits for the count, so pipe V is idle while S issues a barrier and the next call.
  double Compact(double words) const { return Step(gather_mask, words) + IssueStep() + Calls(2); }

  // An int64 takes two words.
  double AsInt32(int64_t index_bytes, double slots) const {
    return index_bytes == kWordBytes ? 0 : OneInput(2 * slots);
  }

  double Wrap(double slots) const { return 2 * OneInput(slots) + TwoInputs(slots); }

  double Clamp(double words) const { return 2 * OneInput(words); }
  double MarkInRange(double words) const { return Clamp(words) + Mark(words); }
  double MarkInShortRange(double words) const {
    return OneInput(words) + Step(compare_scalar, words);
  }

  // The marks are counted over 16-bit elements.
  double CountMarks(double slots) const { return Compact(slots / 2); }

  double AxisTest(double slots) const { return MarkInRange(slots) + CountMarks(slots); }

  // A ramp doubles its first block until it is complete.
  double Ramp(double words) const {
    const double doublings = std::max(std::ceil(std::log2(words / kBlockWords)), 1.0);
    return kBlockWords * scalar_store + doublings * OneInput(words / doublings);
  }

  // Into two arrays.
  double SplitPairs(double pairs) const {
    return OneInput(pairs) + Instruction(gather32, pairs) + Gather(pairs);
  }

  // Each step takes at most `slice` words.
  double JoinPairs(double pairs, double slice) const {
    const double longest = std::min(2 * pairs, slice);
    const double slices = std::ceil(2 * pairs / slice);
    return 2 * OneInput(longest) + Instruction(one_input, longest) + TwoInputs(longest) +
           slices * Gather(2 * pairs / slices);
  }

  // For `calls` transpositions of `words` each, and one barrier. Pipe S supplies their addresses.
  double Transpose(double words, double calls = 1) const {
    return std::max(calls * Instruction(transpose, InWholeSteps(words)) + after_barrier,
                    calls * (transpose_addresses + Calls(4)));
  }

  // Unzip takes as long.
  double Zip(double pairs) const { return 2 * Transpose(pairs) + Transpose(2 * pairs); }

  double AddEarlier(double words, double distance) const {
    return std::max(std::ceil(std::log2(words / distance)), 0.0) * TwoInputs(0.9 * words);
  }

  double RunningSums(double count) const {
    const double words = InWholeSteps(count);
    const double width = words / kPlanes;
    const double carrying =
        OneInput(width) + 4 * Gather(width) + 3 * TwoInputs(width) + AddEarlier(width, kBlockWords);
    return 2 * Transpose(words) + AddEarlier(words, width) + carrying +
           kPlanes * Instruction(two_inputs, width) + after_barrier;
  }

  // For `sections`, each with `lists` lists and `records` records. Equal lists share instructions.
  double Merge(double records, double lists, double sections, bool equal_lists) const {
    double cycles = 0;
    while (lists > 1) {
      double left = 1;
      while (left * kMergeWays < lists) left *= kMergeWays;
      const double merges = std::ceil((lists - left) / (kMergeWays - 1));
      const double merged = records * std::min((lists - left + merges) / lists, 1.0);
      const double calls = equal_lists ? std::min(merges, 2.0) : merges;
      const double copying =
          merged < records ? Instruction(copy, (records - merged) * kRecordWords) : 0;
      cycles +=
          after_barrier + sections * (calls * merge_per_call + merged * merge_per_record + copying);
      lists = left;
    }
    return cycles;
  }

  double Sort(double records, double sections = 1) const {
    const double repeats = std::ceil(records / sections / kSortRepeat);
    return Step(sort32, sections * repeats * kSortRepeat * kRecordWords) +
           Merge(repeats * kSortRepeat, repeats, sections, true);
  }

  double Search(double limits, double keys) const {
    const double each = Gather(limits) + 2 * TwoInputs(limits) + 2 * OneInput(limits);
    return OneInput(limits) + std::ceil(std::log2(keys + 1)) * each;
  }
};

}  // namespace ascend_scatter
