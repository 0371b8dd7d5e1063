// Moves only the rows that an index names. A row is an axis along which the index is expanded;
// where there is none, it is a single element, which suits many scattered updates to a vast target.
#include <algorithm>
#include <cmath>

#include "op_host/core/estimate.h"
#include "op_host/core/integers.h"
#include "op_host/core/row_moves.h"
#include "op_host/core/strategies/strategies.h"

namespace ascend_scatter {
namespace {

constexpr int64_t kMostHits = 4096;
constexpr int64_t kChunksPerList = 2;
constexpr int64_t kSpillHeadroom = 3;
constexpr int kChunkCandidates = 6;
constexpr int64_t kLeastStagedRows = 4;
constexpr int64_t kLeastStripBytes = 512;

int64_t MostRows(const ScatterTask& task) {
  return std::min<int64_t>(task.axis.extent, task.target_length);
}

// Returns the bytes of the list, and of the buffers that feed it.
int64_t SizeCollector(ScatterRows& rows, const ScatterTask& task, const PanelPlan& indices) {
  const int64_t chunks = CeilDiv(task.axis.extent, rows.chunk_length);
  return SizeHitList(rows, indices,
                     std::min(std::min(chunks, kChunksPerList) * indices.slots, kMostHits)) +
         2 * int64_t{indices.panel.bytes} + (DecodesIndices(task) ? 2 : 1) * indices.slots * 4;
}

// Cuts rows into strips that fit `room`, and further if too few rows would leave cores idle.
bool CutStrips(ScatterRows& rows, const ScatterTask& task, const Platform& platform, int64_t room) {
  const int64_t block = kBlockBytes / ElementBytes(task);
  const int64_t most_blocks = room / SizeRowWriter(rows, task, block, kLeastStagedRows);
  if (most_blocks <= 0) return false;
  const int64_t blocks = CeilDiv(task.inner.extent, block);
  const int64_t for_cores =
      std::min(platform.vector_cores / OuterCount(task) / MostRows(task),
               UsesScalarUnit(task) ? blocks : blocks * kBlockBytes / kLeastStripBytes);
  const int64_t pitch = CeilDiv(blocks, std::max(CeilDiv(blocks, most_blocks), for_cores)) * block;
  int64_t staged_rows = kMaxStagedRows;
  while (SizeRowWriter(rows, task, pitch, staged_rows) > room) --staged_rows;
  rows.strip_length = Narrow(std::min(pitch, task.inner.extent));
  rows.strips = CeilDiv(task.inner.extent, pitch);
  return true;
}

void DealRows(ScatterRows& rows, const ScatterTask& task, const Platform& platform) {
  const int64_t strips = OuterCount(task) * rows.strips;
  rows.owners = Narrow(std::clamp<int64_t>(platform.vector_cores / strips, 1, MostRows(task)));
  rows.unit_count = strips * rows.owners;
  rows.resumable = !WidensToFloat(task) && !CountsUpdates(task);
  // Windows are sized for a half-full list, which leaves room for uneven indices.
  const int64_t windows = rows.resumable || task.axis.extent <= rows.hit_capacity
                              ? 1
                              : CeilDiv(task.axis.extent / rows.owners + 1, rows.hit_capacity / 2);
  // Strided indices come with padding, which would fill one owner's spill.
  const bool spills = windows > 2 && rows.owners > 2 && task.axis.strides.indices == 1 &&
                      kSpillHeadroom * 8 * task.axis.extent * strips < kMostWorkspaceBytes / 2;
  rows.spill_slots =
      spills ? RoundUp(kSpillHeadroom * task.axis.extent / rows.owners, kCompareLanes) : 0;
  rows.first_window_rows =
      static_cast<int32_t>(std::min<int64_t>(CeilDiv(task.target_length, windows), kMaxWindowRows));
}

// Takes the indices to be spread evenly over the rows.
double Estimate(const ScatterRows& rows, const ScatterTask& task, const Platform& platform,
                const PanelPlan& indices) {
  const double windows = Real(CeilDiv(task.target_length, rows.first_window_rows));
  const double scans = rows.spill_slots == 0 ? windows : 1;
  const double chunks = scans * Real(CeilDiv(task.axis.extent, rows.chunk_length));
  const double mean = Real(task.axis.extent) / rows.owners;
  const double owned_rows = Real(task.target_length) / rows.owners;
  const double hits = rows.owners == 1 ? mean : BusiestOwnerHits(mean, owned_rows, rows.owners);
  const double lists = std::max(windows, std::ceil(hits / rows.hit_capacity));
  const RowMoves moves = PriceRowMoves(
      rows, task, hits / lists, DistinctRows(hits / lists, owned_rows * hits / mean / windows));
  const double slots = Real(indices.slots);
  const double loading = indices.transfer.LoadCycles() + kLoadLatencyCycles;
  const double spill_chunk = Real(rows.hit_capacity / 4);
  const double rescanning =
      rows.spill_slots == 0 ? 0
                            : chunks * (120 + kStoreLatencyCycles) +
                                  windows * std::ceil(hits / spill_chunk) *
                                      (VectorCycles(6, 34, spill_chunk) + 8 * kScalarStoreCycles);
  const double unit = windows * loading + lists * moves.cycles + rescanning +
                      chunks * std::max(loading, CollectCycles(rows, slots, slots / rows.owners));
  const double cycles = (rows.owners > 1 ? 2 : 1) * RampCycles(slots) +
                        unit * Real(CeilDiv(rows.unit_count, platform.vector_cores));
  const double unit_bytes =
      chunks * indices.transfer.GmBytes() + lists * moves.gm_bytes * mean / hits;
  return EstimateUs(platform, cycles, unit_bytes * Real(rows.unit_count));
}

std::optional<Plan> PlanChunks(const ScatterTask& task, const Platform& platform, ScatterRows rows,
                               int64_t length) {
  const auto indices = PlanIndexPanel(
      {1, 1, 0}, {length, task.axis.extent, task.axis.strides.indices}, task.index_bytes);
  if (!indices) return std::nullopt;
  rows.chunk_length = Narrow(length);
  // Strips decide the owners, so they are cut for the list that several owners need.
  rows.owners = platform.vector_cores;
  if (!CutStrips(rows, task, platform, platform.ub_bytes - SizeCollector(rows, task, *indices))) {
    return std::nullopt;
  }
  DealRows(rows, task, platform);
  // The list must take one owner's share of a chunk while it is half full.
  if (length < task.axis.extent && indices->slots / rows.owners > rows.hit_capacity / 2)
    return std::nullopt;
  const int64_t ub_bytes = SizeCollector(rows, task, *indices) +
                           SizeRowWriter(rows, task, rows.strip_pitch, rows.staged_rows);
  return RowPlan(task, rows, platform, ub_bytes, Estimate(rows, task, platform, *indices));
}

}  // namespace

Offer PlanRows(const Problem& problem, const Platform& platform) {
  ScatterRows rows{};
  rows.uniform_updates = HasUniformUpdates(problem);
  const ScatterTask task = TaskWithInner(problem, FindRowAxis(problem));
  const int64_t slots_an_index =
      task.axis.strides.indices == 1 ? 1 : kBlockBytes / task.index_bytes;
  Offer offer;
  // A shorter chunk leaves more of UB to the rows.
  int64_t length = kMostHits / slots_an_index;
  for (int found = 0; length > 0 && found < kChunkCandidates; length = length * 4 / 5) {
    const int64_t even = CeilDiv(task.axis.extent, CeilDiv(task.axis.extent, length));
    length = std::min({RoundUp(even, kBlockBytes), length, task.axis.extent});
    found += offer.Consider(PlanChunks(task, platform, rows, length)) ? 1 : 0;
  }
  return offer;
}

}  // namespace ascend_scatter
