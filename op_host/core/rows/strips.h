// Cutting rows into strips that fit UB, and finding room for their totals.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "op_host/core/planner/strategy.h"
#include "op_host/core/rows/row_writer.h"
#include "op_host/core/runs/values.h"

namespace ascend_scatter {

inline int64_t StripsPerRow(const Problem& problem, const RowBatchLayout& batch) {
  return CeilDiv(RowLength(problem, batch), batch.pitch);
}

inline int64_t RowGroups(const Problem& problem, const RowBatchLayout& batch) {
  return problem.lane_count() / RowLanes(problem, batch);
}

// 1 if the scalar unit combines, and 0 if the vector unit does. Only for int64 is there a choice.
inline std::vector<int64_t> UnitChoices(const Problem& problem) {
  if (!problem.reduction().combines() || problem.is_float()) return {0};
  if (RunObstacle(problem)) return {1};
  if (problem.element_bytes() > kWordBytes) return {0, 1};
  return {0};
}

// The scalar unit would also combine the junk between padded pieces, so it gets no such rows.
inline RowBatchLayout OnUnit(RowBatchLayout batch, int64_t unit) {
  batch.on_scalar_unit = unit == 1 && batch.pieces.pitch == batch.pieces.length;
  return batch;
}

// The most rows that fit `room` bytes, when each row is cut into at least `strips` of about equal
// length. If too few would fit, the strips are shorter. All else stays as it is in `batch`.
inline std::optional<RowBatchLayout> FitBatch(const Problem& problem, RowBatchLayout batch,
                                              int64_t strips, int64_t room,
                                              Results results = Results::kRows) {
  constexpr uint8_t kLeastRows = 4;
  const int64_t step = LeastPitch(problem, batch.pieces);
  batch = WithRows(problem, WithPitch(batch, step), kMaxBatchRows);
  const auto bytes = [&] { return TotalBytes(RowWriterBuffersFor(problem, batch, results)); };
  const int64_t steps_in_room = room * kMaxBatchRows / bytes();
  const int64_t most_steps =
      std::min(steps_in_room / kLeastRows,
               (problem.reduction().combines() ? kMaxPitchWords : kMaxPitch) / step);
  if (most_steps <= 0) return std::nullopt;
  const int64_t steps = CeilDiv(RowLength(problem, batch), step);
  const int64_t strip_steps = CeilDiv(steps, std::max(strips, CeilDiv(steps, most_steps)));
  batch = WithRows(problem, WithPitch(batch, strip_steps * step),
                   std::min<int64_t>(steps_in_room / strip_steps, kMaxBatchRows));
  while (batch.rows > 0 && bytes() > room) batch = WithRows(problem, batch, batch.rows - 1);
  if (batch.rows == 0) return std::nullopt;
  return batch;
}

// Numbers of strips per row: from the fewest that fit `room` bytes, to one for each core.
inline std::vector<int64_t> StripCounts(const Problem& problem, const RowBatchLayout& narrowest,
                                        int64_t room) {
  const auto widest = FitBatch(problem, narrowest, 1, room);
  if (!widest) return {};
  const Platform& platform = problem.platform();
  const int64_t groups = RowGroups(problem, narrowest);
  const int64_t most = StripsPerRow(problem, narrowest);
  std::vector<int64_t> counts;
  for (int64_t strips = StripsPerRow(problem, *widest);;) {
    const int64_t even = CeilDiv(most, CeilDiv(most, strips));
    if (counts.empty() || counts.back() != even) counts.push_back(even);
    // As many strips as leave one core fewer for each. Beyond the cores, the rounds are filled.
    const int64_t cores_per_strip =
        platform.vector_cores / (groups * (strips + CeilDiv(strips, 3)));
    const int64_t more = cores_per_strip == 0 ? platform.FillRounds(strips, groups)
                                              : platform.vector_cores / (groups * cores_per_strip);
    if (more <= strips || even == most) return counts;
    strips = more;
  }
}

// Where the workspace ends if each group has `count` totals from `offset` on. Nothing if that is
// too much, or if their numbers would not fit a record.
inline std::optional<int64_t> EndOfTotals(const Problem& problem, const RowBatchLayout& batch,
                                          int64_t offset, int64_t count) {
  if (count == 0) return offset;
  const int64_t groups = RowGroups(problem, batch);
  const int64_t total_bytes = RowLength(problem, batch) * TotalElementBytes(problem) *
                              (problem.task.finds_positions ? 2 : 1);
  if (groups > (kMostWorkspaceBytes - offset) / total_bytes / count ||
      (problem.reduction().needs_count && count > INT32_MAX >> kTotalCountBits))
    return std::nullopt;
  return offset + count * groups * total_bytes;
}

inline std::string DescribeBatch(const ScatterTask& task, const RowBatchLayout& batch) {
  if (batch.pieces.length != 0) {
    return Concat("batches of ", int{batch.rows}, " rows in strips of ",
                  batch.pitch / batch.pieces.pitch, " pieces of ", int{batch.pieces.length});
  }
  const int64_t length =
      batch.spans_lanes ? std::min<int64_t>(batch.pitch, task.dims[0].extent) : 1;
  return Concat("batches of ", int{batch.rows}, " rows in strips of ", length);
}

}  // namespace ascend_scatter
