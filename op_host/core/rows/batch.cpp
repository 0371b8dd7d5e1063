#include "op_host/core/rows/batch.h"

#include <algorithm>
#include <cmath>

#include "op_host/core/planner/statistics.h"
#include "op_host/core/runs/values.h"

namespace ascend_scatter {
namespace {

bool HasUniformUpdates(const Problem& problem) {
  const ScatterTask& task = problem.task;
  return task.axis.updates == 0 &&
         std::all_of(task.dims, task.dims + task.lane_rank,
                     [](const ScatterDim& axis) { return axis.strides.updates == 0; });
}

// Lanes that share their indices form a row in pieces, unless they form long contiguous rows.
RowPieces PiecesOf(const Problem& problem) {
  // A longer piece takes about as long as a row of its own.
  constexpr int64_t kMostPieceBytes = 128;
  // But a head that is a row of its own has its indices sorted again, and its weight loaded alone.
  constexpr int64_t kLongestHead = 240;
  const bool contiguous = HasRows(problem);
  const int64_t length = contiguous ? problem.inner().extent : 1;
  const uint32_t axis = contiguous ? 1 : 0;
  const int64_t longest =
      problem.has_heads() ? kLongestHead : kMostPieceBytes / problem.element_bytes();
  if (axis >= problem.task.lane_rank || problem.task.dims[axis].strides.indices != 0 ||
      length > longest || problem.inner().extent == 1)
    return {};
  const int64_t pitch = RoundUp(length, kBlockBytes / problem.element_bytes());
  // The scalar unit would combine the padding too.
  if (pitch != length && problem.reduction().combines() && !problem.is_float() &&
      RunObstacle(problem))
    return {};
  return {CheckedCast<uint8_t>(length), CheckedCast<uint8_t>(pitch)};
}

}  // namespace

bool HasRows(const Problem& problem) {
  const ScatterStrides strides = problem.inner().strides;
  return strides.input == 1 && strides.indices == 0 &&
         (strides.updates == 1 || HasUniformUpdates(problem));
}

RowBatchLayout NarrowestBatch(const Problem& problem) {
  RowBatchLayout batch{};
  batch.spans_lanes = HasRows(problem);
  batch.uniform_updates = HasUniformUpdates(problem);
  batch.pieces = PiecesOf(problem);
  return WithRows(problem, WithPitch(batch, LeastPitch(problem, batch.pieces)), kMaxBatchRows);
}

// Both kinds of batch cost about the same to start. If there are r runs per hit, the fewest batches
// then come from a ratio of sqrt(r) between their rows.
RowBatchLayout WithRows(const Problem& problem, RowBatchLayout batch, int64_t rows) {
  constexpr double kLeastShare = 0.25;
  const double updates = Real(problem.update_count());
  const double runs_per_hit = DistinctTargets(updates, Real(problem.target_length())) / updates;
  if (rows > 1) rows -= rows % 2;
  const auto results =
      static_cast<int64_t>(std::ceil(Real(rows) * std::max(std::sqrt(runs_per_hit), kLeastShare)));
  batch.rows = CheckedCast<uint8_t>(rows);
  batch.result_rows = CheckedCast<uint8_t>(std::min(RoundUp(results, 2), rows));
  return batch;
}

RowWriterBuffers RowWriterBuffersFor(const Problem& problem, const RowBatchLayout& batch,
                                     Results results) {
  const int64_t bytes = problem.element_bytes();
  const bool locates = problem.task.finds_positions;
  // The locator adds a row, and Compare reads whole repeats from the start of any row.
  const int64_t slots =
      int64_t{batch.rows} * batch.pitch + (locates ? batch.pitch + kRepeatWords : 0);
  const int64_t result_slots = int64_t{batch.result_rows} * batch.pitch;
  RowWriterBuffers buffers{};
  buffers.updates = Doubled(BufferOfBytes(slots * bytes));
  if (!problem.reduction().combines()) return buffers;
  const int64_t result_bytes = results == Results::kTotals ? TotalElementBytes(problem) : bytes;
  buffers.results =
      Doubled(BufferOfBytes(result_slots * (result_bytes + (locates ? kWordBytes : 0))));
  if (locates) buffers.locator = BufferOfWords(2 * slots + CeilDiv(slots, 32));
  if (problem.weighs()) {
    const int64_t weights = batch.rows * WeightsPitch(problem, batch);
    buffers.weigher = {
        BufferOfWords(problem.has_heads() ? weights : 0),
        BufferOfBytes(RoundUp(weights + kBlockWords - 1, kBlockWords) * kBlockBytes)};
  }
  RowReducerBuffers& reducer = buffers.reducer;
  if (batch.on_scalar_unit) {
    reducer.totals = BufferOfBytes(batch.pitch * int64_t{sizeof(int64_t)});
  } else if (bytes > kWordBytes) {
    const int64_t array = RoundUp(slots, kRepeatWords);
    reducer = {BufferOfWords(2 * array), BufferOfWords(2 * array),
               BufferOfWords(kPairScratchArrays * array)};
  } else {
    if (bytes < kWordBytes || problem.task.scaled) reducer.updates = BufferOfWords(slots);
    if (result_bytes < kWordBytes) reducer.totals = BufferOfWords(result_slots);
    reducer.scratch = problem.reduction().needs_count ? BufferOfWords(result_slots)
                                                      : HalvesBufferFor(problem, slots);
  }
  return buffers;
}

}  // namespace ascend_scatter
