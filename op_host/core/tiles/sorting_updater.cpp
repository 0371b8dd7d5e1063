#include "op_host/core/tiles/sorting_updater.h"

#include <algorithm>
#include <cmath>

#include "op_host/core/primitives/slot_table.h"
#include "op_host/core/primitives/sort.h"
#include "op_host/core/tiles/hit_finder.h"
#include "op_host/core/tiles/word_tile.h"

namespace ascend_scatter {
namespace {

// The same buffers serve a chunk's hits and then the tile's targets, which search in up to eight
// slices. Each slice has a fixed cost, so a small tile has fewer.
int64_t SliceSlots(const TileShape& shape) {
  constexpr int64_t kMostSlices = 8;
  constexpr int64_t kLeastSlice = 512;
  const int64_t targets = shape.targets.slots;
  return std::max(
      shape.indices.slots,
      RoundUp(std::min(targets, CeilDiv(targets, kMostSlices) + kLeastSlice), 2 * kRepeatWords));
}

std::optional<int64_t> UbBytes(const TileShape& shape) {
  if (shape.indices.slots > kLongChunkSlots) return std::nullopt;
  return TotalBytes(SortingUpdaterBuffersFor(shape));
}

double SetUpCycles(const TileShape& shape) {
  return SlotTableCycles(shape.indices) + RampCycles(Real(SliceSlots(shape)));
}

double WriteRecordsCycles(double hits) {
  return OneInputCycles(kSortGroup) + 4 * OneInputCycles(hits) +
         InstructionCycles(price::kOneInput, hits) + GatherCycles(hits);
}

// Each round doubles the distance, and one more round finds that no run is that long.
double ScanRunsCycles(const TileShape& shape, double hits) {
  const double mean_run = Real(shape.chunk_length) / Real(shape.length);
  const double longest_run =
      std::min(mean_run + 3 * std::sqrt(mean_run) + 2, Real(shape.chunk_length));
  const double comparing =
      3 * OneInputCycles(hits) + GatherCycles(hits) + MarkCycles(hits) + CompactCycles(hits);
  const double combining = GatherCycles(hits) + TwoInputCycles(hits) + ReplaceMarkedCycles(hits);
  return std::ceil(std::log2(longest_run)) * (comparing + combining) + comparing;
}

double KeepRunEndsCycles(double hits) {
  return OneInputCycles(hits) + GatherCycles(hits) + MarkCycles(hits) + 2 * CompactCycles(hits);
}

double UpdateSliceCycles(const Problem& problem, double targets, double keys) {
  const double starting = InstructionCycles(price::kOneInput, targets) +
                          2 * OneInputCycles(targets) + GatherCycles(targets);
  const double fetching =
      InstructionCycles(price::kGather32, targets) + GatherCycles(targets) + MarkCycles(targets);
  const double combining = problem.reduction().combines() ? TwoInputCycles(targets) : 0;
  return starting + SearchCycles(targets, std::min<double>(keys, kCoarseStride)) + fetching +
         combining + ReplaceMarkedCycles(targets);
}

double ChunkCycles(const TileShape& shape) {
  const Problem& problem = shape.problem;
  const double hits = shape.hits();
  const double targets = Real(shape.targets.slots);
  const double keys = DistinctTargets(hits, Real(shape.lanes * shape.length));
  const double finding = ToWordsCycles(problem, Real(shape.updates.slots)) +
                         FindHitsCycles(shape, Real(shape.indices.slots));
  const double sorting = WriteRecordsCycles(hits) + SortCycles(hits) + UnzipCycles(hits);
  const double reducing =
      (problem.reduction().combines() ? ScanRunsCycles(shape, hits) : 0) + KeepRunEndsCycles(hits);
  const double coarse_targets = targets / kCoarseStride;
  const double coarse_search =
      2 * OneInputCycles(coarse_targets) + SearchCycles(coarse_targets, keys);
  const double slices = Real(CeilDiv(shape.targets.slots, SliceSlots(shape)));
  return finding + sorting + reducing + coarse_search +
         slices * UpdateSliceCycles(problem, targets / slices, keys);
}

}  // namespace

const UpdaterModel kSortingUpdater = {kLongChunkSlots, UbBytes, SetUpCycles, WordTileCycles,
                                      ChunkCycles};

// The sort is stable, so an overwrite keeps its order. A run is combined as a tree.
std::optional<std::string_view> SortingUpdaterObstacle(const Problem& problem) {
  if (problem.reduction().combines() && !problem.may_reorder()) {
    return "it reorders float arithmetic, which deterministic mode forbids";
  }
  return WordTileObstacle(problem);
}

SortingUpdaterBuffers SortingUpdaterBuffersFor(const TileShape& shape) {
  const int64_t slots = SliceSlots(shape);
  SortingUpdaterBuffers buffers{};
  buffers.sort = SortBuffersFor(slots + kUnzipSlack);
  buffers.words = WordTileBuffersFor(shape);
  buffers.finder = HitFinderBuffersFor(slots);
  buffers.ramp = BufferOfWords(slots);
  buffers.coarse_places = BufferOfWords(CeilDiv(shape.targets.slots, kCoarseStride));
  return buffers;
}

}  // namespace ascend_scatter
