#include "op_host/core/row_moves.h"

#include <algorithm>
#include <cmath>

#include "op_host/core/estimate.h"
#include "op_host/core/integers.h"

namespace ascend_scatter {

bool UsesScalarUnit(const ScatterTask& task) {
  return task.reduction != Reduction::kNone && !InfoOf(task.dtype).is_float &&
         (ElementBytes(task) == sizeof(int64_t) || task.reduction == Reduction::kMean);
}

bool HasUniformUpdates(const Problem& problem) {
  return problem.task.axis.strides.updates == 0 &&
         std::all_of(problem.lane_axes.begin(), problem.lane_axes.end(),
                     [](const ScatterDim& axis) { return axis.strides.updates == 0; });
}

std::optional<size_t> FindRowAxis(const Problem& problem) {
  if (problem.lane_axes.empty()) return std::nullopt;
  const ScatterStrides& strides = problem.lane_axes.back().strides;
  if (strides.input != 1 || strides.indices != 0) return std::nullopt;
  if (strides.updates != 1 && !HasUniformUpdates(problem)) return std::nullopt;
  return problem.lane_axes.size() - 1;
}

int64_t SizeHitList(ScatterRows& rows, const PanelPlan& indices, int64_t capacity) {
  rows.indices = indices.panel;
  rows.hit_capacity = Narrow(capacity);
  rows.record_bytes = Narrow(capacity * 8);
  rows.word_bytes = Narrow(indices.slots * 4);
  rows.mask_bytes = Narrow(capacity / 8);
  return AllocatedBytes({rows.record_bytes, rows.record_bytes, rows.mask_bytes}) +
         (rows.owners > 1 ? 4 : 2) * int64_t{rows.word_bytes};
}

int64_t SizeRowWriter(ScatterRows& rows, const ScatterTask& task, int64_t pitch,
                      int64_t staged_rows) {
  const int64_t bytes = ElementBytes(task);
  const bool reduces = task.reduction != Reduction::kNone;
  const bool via_half = reduces && bytes == 1 && !UsesScalarUnit(task);
  const int64_t wide_bytes = WidensToFloat(task) ? 4 : via_half ? 2 : 0;
  const int64_t total_bytes = UsesScalarUnit(task) ? 8 : std::max(bytes, wide_bytes);
  rows.strip_pitch = Narrow(pitch);
  rows.staged_rows = Narrow(staged_rows);
  rows.stage_bytes = Narrow(staged_rows * pitch * bytes);
  rows.wide_stage_bytes = Narrow(staged_rows * pitch * wide_bytes);
  rows.half_stage_bytes = via_half ? rows.wide_stage_bytes : 0;
  rows.carry_bytes = reduces ? Narrow(pitch * total_bytes) : 0;
  rows.uniform_bytes = rows.uniform_updates ? Narrow(pitch * bytes) : 0;
  return AllocatedBytes({rows.stage_bytes, rows.stage_bytes, rows.wide_stage_bytes,
                         rows.half_stage_bytes, rows.carry_bytes, rows.uniform_bytes});
}

double CollectCycles(const ScatterRows& rows, double slots, double owned) {
  const double dealing = rows.owners > 1 ? VectorCycles(6, 19, slots) + 24 * owned / 64 : 0;
  const double padding = 8 * kScalarStoreCycles;
  return VectorCycles(2, 2, slots) + dealing + VectorCycles(6, 34, owned) + padding;
}

RowMoves PriceRowMoves(const ScatterRows& rows, const ScatterTask& task, double hits,
                       double distinct) {
  const bool reduces = task.reduction != Reduction::kNone;
  const double updates = reduces ? hits : distinct;
  const double old_rows = reduces && task.include_self ? distinct : 0;
  const double terms = updates + old_rows;
  const double loads = old_rows + (rows.uniform_updates ? 0 : updates);
  const int64_t row_bytes = int64_t{rows.strip_length} * ElementBytes(task);
  const Transfer row = {1, 1, Real(row_bytes), row_bytes % kBlockBytes == 0};
  const double batches = std::ceil(terms / rows.staged_rows);

  double scalar =
      2 * hits * kScalarLoadCycles + kIssueCycles * (2 * terms + distinct + 8 * batches);
  const double loading = loads * row.LoadCycles();
  const double storing = distinct * row.StoreCycles();
  double combining = 0;
  if (UsesScalarUnit(task)) {
    combining = terms * rows.strip_length * kScalarUpdateCycles;
    // The scalar unit cannot run ahead of the loads, but its stores pay for one read a hit.
    scalar += combining + batches * kLoadLatencyCycles - hits * kScalarLoadCycles;
  } else if (reduces) {
    const double casts = ElementBytes(task) == 1 ? 6 : WidensToFloat(task) ? 2 : 0;
    combining = (terms - distinct) * VectorCycles(1, 2, rows.strip_length) +
                VectorCycles(batches * (casts + 1), casts, terms * rows.strip_pitch);
  }
  if (task.reduction == Reduction::kMean && !UsesScalarUnit(task)) {
    combining += distinct * VectorCycles(2, 5, rows.strip_length);
  }
  // Two batches are under way at a time.
  const double chain =
      loading + combining + storing + batches * (kLoadLatencyCycles + kStoreLatencyCycles);
  const double steady = std::max({scalar, loading, combining, storing, chain / 2});
  return {SortCycles(hits) + steady * (1 - 1 / batches) + (chain + scalar) / batches,
          (loads + distinct) * row.GmBytes()};
}

double DistinctRows(double hits, double rows) {
  return std::max(-rows * std::expm1(-hits / rows), std::min(hits, 1.0));
}

double BusiestOwnerHits(double hits, double rows, int64_t units) {
  const double distinct = -rows * std::expm1(-hits / rows);
  // The hash deals neighbouring rows out more evenly than chance would.
  const double busiest = std::min(BusiestShare(distinct, units), rows + 1);
  return hits * std::max(busiest, 1.0) / distinct;
}

Plan RowPlan(const ScatterTask& task, const ScatterRows& rows, const Platform& platform,
             int64_t ub_bytes, double estimated_us) {
  KernelLaunch launch{};
  launch.tiling.task = task;
  launch.tiling.rows = rows;
  launch.cores = CoresFor(rows.unit_count, platform);
  launch.ub_bytes = Narrow(ub_bytes);
  return {{launch}, launch.cores * rows.spill_slots * 8, estimated_us};
}

}  // namespace ascend_scatter
