// Cutting rows into strips, and choosing among the plans that follow.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "op_host/core/planner/ceiling.h"
#include "op_host/core/planner/platform.h"
#include "op_host/core/rows/row_writer.h"
#include "op_host/core/runs/values.h"

namespace ascend_scatter {

inline int64_t StripsPerRow(const Problem& problem, const RowBatchLayout& batch) {
  return CeilDiv(RowLength(problem, batch), batch.pitch);
}

inline int64_t RowSets(const Problem& problem, const RowBatchLayout& batch) {
  return problem.lane_count() / RowLanes(problem, batch);
}

// Each is true if the scalar unit combines. Only for int64 is there a choice.
inline std::vector<bool> UnitChoices(const Problem& problem) {
  if (!problem.reduction().combines() || problem.is_float()) return {false};
  if (RunObstacle(problem)) return {true};
  if (problem.element_bytes() > kWordBytes) return {false, true};
  return {false};
}

inline RowBatchLayout OnUnit(RowBatchLayout batch, bool on_scalar_unit) {
  batch.on_scalar_unit = on_scalar_unit;
  return batch;
}

// The most rows that fit `room` bytes, when each row is cut into at least `strips` of about equal
// length. If too few would fit, the strips are shorter. All else stays as it is in `batch`.
inline std::optional<RowBatchLayout> FitBatch(const Problem& problem, RowBatchLayout batch,
                                              int64_t strips, int64_t room,
                                              Results results = Results::kRows) {
  constexpr uint8_t kLeastRows = 4;
  const int64_t step = LeastPitch(problem, batch.pieces);
  batch.pitch = CheckedCast<uint16_t>(step);
  batch.rows = kMaxBatchRows;
  const auto bytes = [&] { return TotalBytes(RowWriterBuffersFor(problem, batch, results)); };
  const int64_t steps_in_room = room * kMaxBatchRows / bytes();
  const int64_t most_steps =
      std::min(steps_in_room / kLeastRows,
               (problem.reduction().combines() ? kMaxPitchWords : UINT16_MAX) / step);
  if (most_steps <= 0) return std::nullopt;
  const int64_t steps = CeilDiv(RowLength(problem, batch), step);
  const int64_t strip_steps = CeilDiv(steps, std::max(strips, CeilDiv(steps, most_steps)));
  batch.pitch = CheckedCast<uint16_t>(strip_steps * step);
  batch.rows = CheckedCast<uint8_t>(std::min<int64_t>(steps_in_room / strip_steps, kMaxBatchRows));
  while (batch.rows > 0 && bytes() > room) --batch.rows;
  if (batch.rows == 0) return std::nullopt;
  return batch;
}

// With the same unit and as many strips as `batch` has for `task`.
inline std::optional<RowBatchLayout> FitSimilarBatch(const Problem& problem,
                                                     const ScatterTask& task,
                                                     const RowBatchLayout& batch, int64_t room) {
  return FitBatch(problem, OnUnit(NarrowestBatch(problem), batch.on_scalar_unit),
                  StripsPerRow({task, problem.dtype, false}, batch), room);
}

// From the longest strips that fit `room` bytes, to so many that each core has one.
inline std::vector<RowBatchLayout> BatchChoices(const Problem& problem, const Platform& platform,
                                                bool on_scalar_unit, int64_t room) {
  const RowBatchLayout narrowest = OnUnit(NarrowestBatch(problem), on_scalar_unit);
  const int64_t sets = RowSets(problem, narrowest);
  std::vector<RowBatchLayout> choices;
  for (int64_t strips = 1;;) {
    const auto batch = FitBatch(problem, narrowest, strips, room);
    if (!batch) return choices;
    if (choices.empty() || choices.back().pitch != batch->pitch) choices.push_back(*batch);
    strips = std::max(strips, StripsPerRow(problem, *batch));
    // As many strips as leave one core fewer for each. Beyond the cores, the rounds are filled.
    const int64_t cores_per_strip = platform.vector_cores / (sets * (strips + CeilDiv(strips, 3)));
    const int64_t more = cores_per_strip == 0 ? FillRounds(strips, sets, platform)
                                              : platform.vector_cores / (sets * cores_per_strip);
    if (more <= strips || batch->pitch == narrowest.pitch) return choices;
    strips = more;
  }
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

// Shorter strips cost time with even indices, but may make a plan safe. Returns
// whether the candidate is kept.
inline bool KeepBetter(std::optional<Plan>& best, Plan candidate, const Problem& problem,
                       const Platform& platform) {
  candidate.risk = RiskOf(candidate, problem, platform);
  if (best && !IsBetter(candidate, *best)) return false;
  best = std::move(candidate);
  return true;
}

}  // namespace ascend_scatter
