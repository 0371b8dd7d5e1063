// Moves only the rows that an index names. A row is an axis along which the index is expanded;
// where there is none, it is a single element, which suits a few updates to a large target.
#include <algorithm>
#include <cmath>

#include "op_host/core/estimate.h"
#include "op_host/core/integers.h"
#include "op_host/core/panel.h"
#include "op_host/core/strategies/strategies.h"

namespace ascend_scatter {
namespace {

constexpr int64_t kMaxHits = 4096;
constexpr int64_t kChunksPerList = 4;
// Two sort records a hit, and a quarter of a chunk slot, come to about 26 bytes.
constexpr int64_t kUbBytesPerHit = 44;
constexpr int64_t kLeastStagedRows = 4;
constexpr int64_t kLeastStripBytes = 512;
constexpr double kFilterCyclesPerSlot = 0.65;
constexpr double kFilterSteps = 16;
constexpr double kSetupCycles = 600;
// Padding the list with blanks, sorting it, and the first load and last store, which overlap
// nothing.
constexpr double kWindowCycles = 1400 + 2 * kLoadLatencyCycles + kStoreLatencyCycles;

bool HasUniformUpdates(const Problem& problem) {
  return problem.task.axis.strides.updates == 0 &&
         std::all_of(problem.lane_axes.begin(), problem.lane_axes.end(),
                     [](const ScatterDim& axis) { return axis.strides.updates == 0; });
}

std::optional<size_t> FindRowAxis(const Problem& problem, bool uniform_updates) {
  if (problem.lane_axes.empty()) return std::nullopt;
  const ScatterStrides& strides = problem.lane_axes.back().strides;
  if (strides.input != 1 || strides.indices != 0) return std::nullopt;
  if (strides.updates != 1 && !uniform_updates) return std::nullopt;
  return problem.lane_axes.size() - 1;
}

bool UsesScalarUnit(const ScatterTask& task) {
  return task.reduction != Reduction::kNone && !InfoOf(task.dtype).is_float &&
         (ElementBytes(task) == sizeof(int64_t) || task.reduction == Reduction::kMean);
}

// Returns how one chunk of indices is loaded.
std::optional<PanelPlan> SizeHitList(ScatterRows& rows, const ScatterTask& task,
                                     const Platform& platform) {
  const int64_t most_slots = std::min(kMaxHits, platform.ub_bytes / kUbBytesPerHit) /
                             kChunksPerList / kCompareLanes * kCompareLanes;
  const int64_t slots_an_index =
      task.axis.strides.indices == 1 ? 1 : kBlockBytes / task.index_bytes;
  const int64_t length = std::min(task.axis.extent, most_slots / slots_an_index);
  const auto indices = PlanIndexPanel(
      {1, 1, 0}, {length, task.axis.extent, task.axis.strides.indices}, task.index_bytes);
  if (length == 0 || !indices) return std::nullopt;
  const int64_t chunks = CeilDiv(task.axis.extent, length);
  rows.chunk_length = Narrow(length);
  rows.indices = indices->panel;
  rows.hit_capacity = Narrow(std::min(chunks, kChunksPerList) * indices->slots);
  rows.record_bytes = rows.hit_capacity * 8;
  rows.word_bytes = Narrow(indices->slots * 4);
  rows.mask_bytes = rows.hit_capacity / 8;
  return indices;
}

void SizeStage(ScatterRows& rows, const ScatterTask& task, int64_t pitch, int64_t staged_rows) {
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
}

int64_t ListBytes(const ScatterRows& rows) {
  return 2 * AllocatedBytes({rows.record_bytes, rows.mask_bytes, rows.indices.bytes}) +
         4 * int64_t{rows.word_bytes};
}

int64_t StageBytes(const ScatterRows& rows) {
  return AllocatedBytes({rows.stage_bytes, rows.stage_bytes, rows.wide_stage_bytes,
                         rows.half_stage_bytes, rows.carry_bytes, rows.uniform_bytes});
}

// Cuts rows into strips that fit UB, and further if there are too few rows to occupy the cores.
bool CutStrips(ScatterRows& rows, const ScatterTask& task, const Platform& platform) {
  const int64_t room = platform.ub_bytes - ListBytes(rows);
  const int64_t block = kBlockBytes / ElementBytes(task);
  SizeStage(rows, task, block, kLeastStagedRows);
  const int64_t most_blocks = room / StageBytes(rows);
  if (most_blocks <= 0) return false;
  const int64_t blocks = CeilDiv(task.inner.extent, block);
  const int64_t row_count = std::min<int64_t>(task.axis.extent, task.target_length);
  const int64_t for_cores = std::min(platform.vector_cores / OuterCount(task) / row_count,
                                     blocks * kBlockBytes / kLeastStripBytes);
  const int64_t pitch = CeilDiv(blocks, std::max(CeilDiv(blocks, most_blocks), for_cores)) * block;
  int64_t staged_rows = kMaxStagedRows;
  do {
    SizeStage(rows, task, pitch, staged_rows--);
  } while (StageBytes(rows) > room);
  rows.strip_length = Narrow(std::min(pitch, task.inner.extent));
  rows.strips = CeilDiv(task.inner.extent, pitch);
  return true;
}

void DealRows(ScatterRows& rows, const ScatterTask& task, const Platform& platform) {
  const int64_t strips = OuterCount(task) * rows.strips;
  const int64_t row_count = std::min<int64_t>(task.axis.extent, task.target_length);
  rows.owners = Narrow(std::clamp<int64_t>(platform.vector_cores / strips, 1, row_count));
  rows.unit_count = strips * rows.owners;
  rows.resumable = !WidensToFloat(task) && !CountsUpdates(task);
  // Windows are sized for a half-full list, which leaves room for uneven indices.
  const int64_t windows =
      rows.resumable || task.axis.extent <= int64_t{rows.chunk_length} * kChunksPerList
          ? 1
          : CeilDiv(task.axis.extent / rows.owners + 1, rows.hit_capacity / 2);
  rows.first_window_rows =
      static_cast<int32_t>(std::min<int64_t>(CeilDiv(task.target_length, windows), kMaxWindowRows));
}

// Takes the indices to be spread evenly over the rows.
double Estimate(const ScatterRows& rows, const ScatterTask& task, const Platform& platform,
                const PanelPlan& indices) {
  const auto index_count = static_cast<double>(task.axis.extent);
  const auto windows = static_cast<double>(CeilDiv(task.target_length, rows.first_window_rows));
  const double chunks = windows * std::ceil(index_count / rows.chunk_length);
  const double hits = index_count / rows.owners;
  const double stored = std::min(hits, static_cast<double>(task.target_length) / rows.owners);
  const bool reduces = task.reduction != Reduction::kNone;
  const double terms = reduces ? hits + stored : stored;
  const Transfer row = {1, 1, static_cast<double>(rows.strip_length) * ElementBytes(task)};
  const double combine = UsesScalarUnit(task)
                             ? rows.strip_length * kScalarUpdateCycles
                             : kVectorStepCycles + static_cast<double>(rows.strip_length) / 16;
  const double filter = std::max(
      indices.transfer.LoadCycles(),
      kFilterSteps * kVectorStepCycles + kFilterCyclesPerSlot * static_cast<double>(indices.slots));
  const double moves = std::max({hits * 2 * kScalarLoadCycles, reduces ? terms * combine : 0,
                                 terms * row.LoadCycles(), stored * row.StoreCycles()});
  const double unit = windows * kWindowCycles + chunks * filter + moves;
  const auto rounds = static_cast<double>(CeilDiv(rows.unit_count, platform.vector_cores));
  const double unit_bytes = chunks * indices.transfer.GmBytes() + (terms + stored) * row.GmBytes();
  return EstimateUs(platform, kSetupCycles + rounds * unit,
                    unit_bytes * static_cast<double>(rows.unit_count));
}

}  // namespace

Offer PlanRows(const Problem& problem, const Platform& platform) {
  ScatterRows rows{};
  rows.uniform_updates = HasUniformUpdates(problem);
  const ScatterTask task = TaskWithInner(problem, FindRowAxis(problem, rows.uniform_updates));
  const auto indices = SizeHitList(rows, task, platform);
  if (!indices || !CutStrips(rows, task, platform)) return {};
  DealRows(rows, task, platform);
  return {Plan{{Strategy{}, task, {}, rows},
               Narrow(std::min<int64_t>(rows.unit_count, platform.vector_cores)),
               Narrow(ListBytes(rows) + StageBytes(rows)),
               Estimate(rows, task, platform, *indices)}};
}

}  // namespace ascend_scatter
