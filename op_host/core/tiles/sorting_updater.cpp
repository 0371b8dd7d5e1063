#include "op_host/core/tiles/sorting_updater.h"

#include <algorithm>
#include <cmath>

#include "op_host/core/tiles/chunk_records.h"
#include "op_host/core/tiles/record_finder.h"
#include "op_host/core/tiles/word_tile.h"

namespace ascend_scatter {
namespace {

// Where old values are left out, a tile has totals beside its results.
int64_t CopiesOfTile(const Problem& problem) { return problem.task.include_self ? 1 : 2; }

bool StoresResults(const TileShape& shape, double records) {
  return records * Real(CopiesOfTile(shape.problem) * ValueWords(shape.problem)) <
         Real(kFewStores + shape.targets.slots / kSlotsPerStore);
}

// The same arrays serve a chunk's records, with a block in front, and then one slice of the tile at
// a time. Each slice has a fixed cost.
int64_t ArraySlots(const TileShape& shape) {
  constexpr int64_t kLongSlice = 2048;
  const int64_t slice = StoresResults(shape, shape.hits()) ? 0 : kLongSlice;
  return ArrayLength(
      std::max({PlaneWords(shape.indices.slots) + kBlockWords, std::min(shape.targets.slots, slice),
                BitmapEdges(shape.targets.slots)}));
}

std::optional<int64_t> UbBytes(const TileShape& shape) {
  if (shape.indices.slots > kMostSortSlots) return std::nullopt;
  return TotalBytes(SortingUpdaterBuffersFor(shape));
}

double SetUpCycles(const TileShape& shape) { return shape.Source().SetUpCycles(); }

double TileCycles(const TileShape& shape) {
  const Problem& problem = shape.problem;
  const double slots = Real(shape.targets.slots);
  const double slices = Real(CeilDiv(shape.targets.slots, ArraySlots(shape)));
  const double filling_totals =
      Real((CopiesOfTile(problem) - 1) * ValueWords(problem)) * OneInputCycles(slots);
  if (problem.element_bytes() > kWordBytes)
    return filling_totals + 2 * slices * ZipCycles(slots / slices);
  if (!problem.reduction().needs_count) return filling_totals + WordTileCycles(shape);
  const double finishing =
      InstructionCycles(price::kCompareScalar, slots / slices) + OneInputCycles(slots / slices) +
      StepCycles(price::kDivide, slots / slices) + ReplaceMarkedCycles(slots / slices);
  return filling_totals + WordTileCycles(shape) + OneInputCycles(slots) + slices * finishing;
}

double StoreResultsCycles(const Problem& problem, double records) {
  const double combining = problem.reduction().combines()
                               ? OneInputCycles(records) + GatherValuesCycles(problem, records) +
                                     CombineValuesCycles(problem, records)
                               : 0;
  return OneInputCycles(records) + combining +
         records * Real(CopiesOfTile(problem) * ValueWords(problem)) * price::kScalarStore;
}

double UpdateCycles(const Problem& problem, double slots) {
  return CombineValuesCycles(problem, slots) +
         Real(CopiesOfTile(problem)) * ReplaceValuesCycles(problem, slots);
}

double FetchRecordsCycles(const TileShape& shape, double records) {
  const Problem& problem = shape.problem;
  const double slots = Real(shape.targets.slots);
  const double slices = Real(CeilDiv(shape.targets.slots, ArraySlots(shape)));
  return MarkTargetsCycles(slots, records) +
         slices * (FindPlacesCycles(slots / slices) + GatherValuesCycles(problem, slots / slices) +
                   UpdateCycles(problem, slots / slices));
}

bool Filters(const TileShape& shape) {
  return shape.windows() > 1 || shape.Source().HasMuchPadding(shape.hits());
}

double SortedSlots(const TileShape& shape) {
  return Filters(shape) ? shape.hits() : Real(shape.indices.slots);
}

double BeginCycles(const TileShape& shape) {
  const UbLayout& indices = shape.indices.layout;
  const bool by_lane = !Filters(shape) && shape.targets.layout.bursts_along_axis &&
                       indices.bursts_along_axis && indices.burst_pitch % kSortGroup == 0 &&
                       shape.chunk_length == shape.problem.update_count();
  return shape.Source().Cycles(Real(shape.indices.slots), SortedSlots(shape), Filters(shape)) +
         (by_lane ? SortCycles(Real(shape.lanes * indices.burst_pitch), Real(shape.lanes))
                  : SortCycles(SortedSlots(shape))) +
         ReduceChunkCycles(shape, SortedSlots(shape), shape.hits());
}

double ChunkCycles(const TileShape& shape) {
  return BeginCycles(shape) + ApplyRecordsCycles(shape, shape.hits());
}

}  // namespace

const UpdaterModel kSortingUpdater = {kMostSortSlots, UbBytes,     SetUpCycles,
                                      TileCycles,     ChunkCycles, BeginCycles};

SortingUpdaterBuffers SortingUpdaterBuffersFor(const TileShape& shape) {
  const Problem& problem = shape.problem;
  const int64_t slots = shape.targets.slots;
  // Elements of one word are their own first array.
  const int64_t arrays =
      CopiesOfTile(problem) * ValueWords(problem) - (problem.element_bytes() == kWordBytes ? 1 : 0);
  return {shape.Source().Buffers(ArraySlots(shape), BitmapEdges(slots)),
          {HalvesBufferFor(problem, slots),
           BufferOfWords(arrays * RoundUp(slots, kTransposedWords)),
           {}},
          RecordFinderBufferFor(slots)};
}

double ReduceChunkCycles(const TileShape& shape, double slots, double hits) {
  return ReduceCycles(shape.problem, slots, hits, Real(shape.lanes * shape.length), true);
}

double ApplyRecordsCycles(const TileShape& shape, double hits) {
  const Problem& problem = shape.problem;
  const double targets = Real(shape.lanes * shape.length);
  const double records = DistinctTargets(hits, targets);
  // The chance that every slot has a record.
  const double full = targets == Real(shape.targets.slots) ? std::exp(records - targets) : 0;
  const double applying = StoresResults(shape, records) ? StoreResultsCycles(problem, records)
                                                        : FetchRecordsCycles(shape, records);
  return (1 - full) * applying + full * (OneInputCycles(1) + UpdateCycles(problem, targets));
}

}  // namespace ascend_scatter
