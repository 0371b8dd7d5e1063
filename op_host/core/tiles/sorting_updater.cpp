#include "op_host/core/tiles/sorting_updater.h"

#include <algorithm>
#include <cmath>

#include "op_host/core/primitives/pairs.h"
#include "op_host/core/primitives/slot_table.h"
#include "op_host/core/runs/run_reducer.h"
#include "op_host/core/tiles/hit_finder.h"
#include "op_host/core/tiles/word_tile.h"

namespace ascend_scatter {
namespace {

// The same buffers serve a chunk's hits and then the tile's targets, which search in up to sixteen
// slices. Each slice has a fixed cost, so a small tile has fewer.
int64_t SliceSlots(const TileShape& shape) {
  constexpr int64_t kLeastSlice = 512;
  const int64_t targets = shape.targets.slots;
  return std::max(
      shape.indices.slots,
      RoundUp(std::min(targets, CeilDiv(targets, kCoarseStride) + kLeastSlice), 2 * kRepeatWords));
}

// Where old values are left out, a tile has totals beside its results.
int64_t CopiesOfTile(const Problem& problem) { return problem.task.include_self ? 1 : 2; }

std::optional<int64_t> UbBytes(const TileShape& shape) {
  if (SliceSlots(shape) > kLongChunkSlots) return std::nullopt;
  return TotalBytes(SortingUpdaterBuffersFor(shape));
}

double SetUpCycles(const TileShape& shape) {
  return SlotTableCycles(shape.indices) + RampCycles(Real(SliceSlots(shape)));
}

double TileCycles(const TileShape& shape) {
  const Problem& problem = shape.problem;
  const double slots = Real(shape.targets.slots);
  const double slice = Real(SliceSlots(shape));
  const double filling_totals =
      Real((CopiesOfTile(problem) - 1) * ValueWords(problem)) * OneInputCycles(slots);
  if (problem.element_bytes() > kWordBytes)
    return filling_totals + SplitPairsCycles(slots, slice) + JoinPairsCycles(slots, slice);
  if (!problem.reduction().needs_count) return filling_totals + WordTileCycles(shape);
  const double slices = std::ceil(slots / slice);
  const double finishing =
      InstructionCycles(price::kCompareScalar, slots / slices) + OneInputCycles(slots / slices) +
      StepCycles(price::kDivide, slots / slices) + ReplaceMarkedCycles(slots / slices);
  return filling_totals + WordTileCycles(shape) + OneInputCycles(slots) + slices * finishing;
}

double StoreResultsCycles(const Problem& problem, double records, double stores) {
  const double combining = problem.reduction().combines()
                               ? OneInputCycles(records) + GatherValuesCycles(problem, records) +
                                     CombineValuesCycles(problem, records)
                               : 0;
  return 2 * OneInputCycles(records) + TwoInputCycles(records) + combining +
         stores * price::kScalarStore;
}

double UpdateSliceCycles(const Problem& problem, double targets, double records) {
  const double starting = InstructionCycles(price::kOneInput, targets) +
                          2 * OneInputCycles(targets) + GatherCycles(targets);
  const double fetching =
      GatherCycles(targets) + MarkCycles(targets) + GatherValuesCycles(problem, targets);
  return starting + SearchCycles(targets, std::min<double>(records, kCoarseStride)) + fetching +
         CombineValuesCycles(problem, targets) +
         Real(CopiesOfTile(problem)) * ReplaceValuesCycles(problem, targets);
}

double SearchTileCycles(const TileShape& shape, double records) {
  const double targets = Real(shape.targets.slots);
  const double coarse_targets = targets / kCoarseStride;
  const double slices = Real(CeilDiv(shape.targets.slots, SliceSlots(shape)));
  return 2 * OneInputCycles(coarse_targets) + SearchCycles(coarse_targets, records) +
         slices * UpdateSliceCycles(shape.problem, targets / slices, records);
}

double ChunkCycles(const TileShape& shape) {
  return ToWordsCycles(shape.problem, Real(shape.updates.slots)) +
         FindHitsCycles(shape, Real(shape.indices.slots)) + SortAndApplyCycles(shape, shape.hits());
}

}  // namespace

const UpdaterModel kSortingUpdater = {kLongChunkSlots, UbBytes, SetUpCycles, TileCycles,
                                      ChunkCycles};

SortingUpdaterBuffers SortingUpdaterBuffersFor(const TileShape& shape) {
  const Problem& problem = shape.problem;
  // Elements of one word are their own first array.
  const int64_t arrays =
      CopiesOfTile(problem) * ValueWords(problem) - (problem.element_bytes() == kWordBytes ? 1 : 0);
  SortingUpdaterBuffers buffers{};
  buffers.runs = RunReducerBuffersFor(problem, SliceSlots(shape));
  buffers.words = WordTileBuffersFor(shape);
  buffers.words.tile = BufferOfWords(arrays * RoundUp(shape.targets.slots, kRepeatWords));
  buffers.slot_bases = BufferOfWords(shape.indices.slots);
  buffers.coarse_places = BufferOfWords(CeilDiv(shape.targets.slots, kCoarseStride));
  return buffers;
}

double SortAndApplyCycles(const TileShape& shape, double hits) {
  const Problem& problem = shape.problem;
  const double targets = Real(shape.lanes * shape.length);
  const double records = DistinctTargets(hits, targets);
  const double stores = records * Real(CopiesOfTile(problem) * ValueWords(problem));
  const double writing_keys = 3 * OneInputCycles(hits) + InstructionCycles(price::kOneInput, hits);
  return writing_keys + ReduceCycles(problem, hits, targets, true) +
         (stores * kSearchesPerStore < Real(shape.targets.slots)
              ? StoreResultsCycles(problem, records, stores)
              : SearchTileCycles(shape, records));
}

}  // namespace ascend_scatter
