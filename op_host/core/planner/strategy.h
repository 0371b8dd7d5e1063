// What a strategy gives the planner, and helpers for listing its choices and sizing its buffers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "op_host/core/planner/plan.h"

namespace ascend_scatter {

// Choices that differ in one number, in the order of that number. Their times fall and then rise,
// so the search leaves a ladder once it has stopped improving.
using Ladder = std::vector<Choice>;
using Ladders = std::vector<Ladder>;

struct Strategy {
  Obstacle (*obstacle)(const Problem&);
  Ladders (*candidates)(const Problem&);
  // The launches and their estimate, or nothing if they do not fit. It does not search.
  std::optional<Plan> (*build)(const Problem&, const Choice&);
  std::string_view choice_names;  // With spaces between.
  std::string_view if_none_fits = "its buffers do not fit UB";
};

#define ASCEND_SCATTER_ROW(name, strategy, ...) extern const Strategy strategy;
ASCEND_SCATTER_STRATEGIES(ASCEND_SCATTER_ROW)
#undef ASCEND_SCATTER_ROW

// The choices that are like `choice`, but have each of `values` as their number `part`.
inline void AddLadder(Ladders& ladders, Choice choice, size_t part,
                      const std::vector<int64_t>& values) {
  Ladder& ladder = ladders.emplace_back();
  ladder.reserve(values.size());
  for (const int64_t value : values) {
    choice[part] = value;
    ladder.push_back(choice);
  }
}

// Into how many pieces each of `copies` things might be cut, from `least` to `most`. Each piece is
// a job. With one thing and 48 cores: 1, 2, 3, 5, 8, 12, 18, 27, 48, 96, 144, and so on.
inline std::vector<int64_t> PieceCounts(const Problem& problem, int64_t least, int64_t most,
                                        int64_t copies) {
  constexpr size_t kMostCounts = 32;
  const Platform& platform = problem.platform();
  std::vector<int64_t> counts;
  for (int64_t count = least; count <= most && counts.size() < kMostCounts;) {
    const bool fills_rounds = 4 * count * copies > 3 * platform.vector_cores;
    if (fills_rounds) count = std::min(platform.FillRounds(count, copies), most);
    counts.push_back(count);
    if (count == most) break;
    const int64_t for_smaller_pieces = CeilDiv(most, CeilDiv(most, count) - 1);
    count = std::clamp(count + CeilDiv(count, fills_rounds ? 6 : 2), for_smaller_pieces, most);
  }
  return counts;
}

// Calls `fits` with smaller and smaller sizes, until it returns true. It may lower the size itself.
template <typename Fits>
bool ShrinkToFit(int64_t size, const Fits& fits) {
  while (size > 0) {
    int64_t tried = size;
    if (fits(tried)) return true;
    size = std::min(size, tried) * 7 / 8;  // It may also have rounded the size up.
  }
  return false;
}

}  // namespace ascend_scatter
