#include "op_host/core/rows/row_writer.h"

#include <algorithm>
#include <cmath>

#include "op_host/core/primitives/buffers.h"
#include "op_host/core/primitives/sort.h"
#include "op_host/core/primitives/transfer.h"

namespace ascend_scatter {
namespace {

// The flags that the scalar pipe issues for each batch.
constexpr double kFlagsPerBatch = 6;

// Bytes of an element while the vector unit works on it, or 0 if it needs no conversion.
int64_t WideBytes(const Problem& problem) {
  if (!problem.reduction().combines() || ReducesOnScalarUnit(problem)) return 0;
  return problem.is_narrow_float() ? 4 : problem.element_bytes() == 1 ? 2 : 0;
}

double ConvertingCycles(const Problem& problem, double slots) {
  if (WideBytes(problem) == 0) return 0;
  // An 8-bit integer takes two casts each way, and two shifts to wrap.
  const int steps = problem.is_narrow_float() ? 2 : 6;
  return steps * OneInputCycles(slots * Real(WideBytes(problem)) / kWordBytes);
}

// For `rows` rows in `batches` batches, which hold `runs` runs.
double VectorUnitCycles(const Problem& problem, const RowBatchLayout& batch, int64_t length,
                        double rows, double runs, double batches) {
  const double words =
      Real(length * std::max(problem.element_bytes(), WideBytes(problem))) / kWordBytes;
  const double scaling = problem.task.scaled ? (rows - runs) * OneInputCycles(words) : 0;
  const double dividing = problem.reduction().needs_count
                              ? runs * (OneInputCycles(words) + StepCycles(price::kDivide, words))
                              : 0;
  const double carrying = StepCycles(price::kCopy, words) * (1 - runs / rows);
  return (rows - runs) * TwoInputCycles(words) + scaling + dividing +
         batches * (ConvertingCycles(problem, rows / batches * batch.pitch) + carrying);
}

}  // namespace

bool ReducesOnScalarUnit(const Problem& problem) {
  return problem.reduction().combines() && !problem.is_float() &&
         (problem.element_bytes() == sizeof(int64_t) || problem.reduction().needs_count);
}

bool HasUniformUpdates(const Problem& problem) {
  const ScatterTask& task = problem.task;
  return task.axis.updates == 0 &&
         std::all_of(task.dims, task.dims + task.lane_rank,
                     [](const ScatterDim& axis) { return axis.strides.updates == 0; });
}

bool HasRows(const Problem& problem) {
  const ScatterStrides strides = problem.inner().strides;
  return strides.input == 1 && strides.indices == 0 &&
         (strides.updates == 1 || HasUniformUpdates(problem));
}

RowWriterBuffers RowWriterBuffersFor(const Problem& problem, int64_t pitch, int64_t rows) {
  const int64_t bytes = problem.element_bytes();
  const int64_t wide_bytes = WideBytes(problem);
  RowWriterBuffers buffers{};
  buffers.batches = Doubled(BufferOfBytes(rows * pitch * bytes));
  if (HasUniformUpdates(problem)) buffers.uniform_row = BufferOfBytes(pitch * bytes);
  buffers.reducer.wide_batch = BufferOfBytes(rows * pitch * wide_bytes);
  if (bytes == 1) buffers.reducer.half_batch = buffers.reducer.wide_batch;
  if (problem.reduction().combines()) {
    buffers.reducer.carry =
        BufferOfBytes(pitch * (ReducesOnScalarUnit(problem) ? 8 : std::max(bytes, wide_bytes)));
  }
  return buffers;
}

RowBatchLayout RowBatchLayoutOf(const Problem& problem, int64_t pitch, int64_t rows) {
  return {CheckedCast<uint16_t>(pitch), CheckedCast<uint8_t>(rows), HasUniformUpdates(problem)};
}

RowCost RowWriterCost(const Problem& problem, const RowBatchLayout& batch, int64_t length,
                      double hits, double targets) {
  const bool combines = problem.reduction().combines();
  const double runs = std::max(DistinctTargets(hits, targets), std::min(hits, 1.0));
  const double updates = combines ? hits : runs;
  const double old_rows = combines && problem.task.include_self ? runs : 0;
  const double rows = updates + old_rows;
  const double loads = old_rows + (batch.uniform_updates ? 0 : updates);
  const int64_t row_bytes = length * problem.element_bytes();
  const Transfer row = {1, 1, Real(row_bytes), row_bytes % kBlockBytes == 0};
  const double batches = std::ceil(rows / batch.rows);

  // An overwrite skips through a run, and starts again with short steps whenever it overshoots.
  const double doublings = std::log2(hits / runs);
  const double skipping = std::min(1.25 * hits, runs * (1 + doublings * (doublings + 5) / 4));
  const double reading_hits = (combines ? hits : skipping) * price::kScalarLoad;
  double scalar = reading_hits + price::kIssue * (rows + runs + kFlagsPerBatch * batches);
  const double loading = loads * row.LoadCycles();
  const double storing = runs * row.StoreCycles();
  double combining = 0;
  if (ReducesOnScalarUnit(problem)) {
    // The scalar unit waits for each batch to load.
    combining = Real(length) * (runs * price::kScalarStore + (rows - runs) * price::kScalarUpdate);
    scalar += combining + batches * price::kLoadLatency;
  } else if (combines) {
    combining = VectorUnitCycles(problem, batch, length, rows, runs, batches);
    scalar += (rows - runs) * (price::kExpected.vector_issue + price::kIssue);
  }
  // A batch is loaded, combined and stored in turn, and two batches are under way at a time.
  const double in_turn =
      loading + combining + storing + batches * (price::kLoadLatency + price::kStoreLatency);
  const double steady = std::max({scalar, loading, combining, storing, in_turn / 2});
  return {steady * (1 - 1 / batches) + (in_turn + scalar) / batches,
          (loads + runs) * row.GmBytes()};
}

double OneOwnerUs(const Problem& problem, const Platform& platform, const RowBatchLayout& batch,
                  int64_t length, int64_t owners, int64_t hits) {
  constexpr int64_t kList = 2048;
  const double list = Real(std::min(hits, kList));
  const double cycles = (SortCycles(list) + RowWriterCost(problem, batch, length, list, 1).cycles) *
                        Real(hits) / list;
  return cycles * (1 - 1 / Real(owners)) / platform.clock_mhz;
}

}  // namespace ascend_scatter
