#include "op_host/core/tiles/sorting_updater.h"

#include <algorithm>
#include <cmath>

namespace ascend_scatter {
namespace {

int64_t BitmapEdges(int64_t slots) {
  return RoundUp(CeilDiv(slots, kBitmapSlots) + 1, kBlockWords);
}

UbBuffer RecordFinderBufferFor(int64_t slots) { return BufferOfWords(2 * BitmapEdges(slots)); }

double MarkTargetsCycles(const Costs& costs, double slots, double records) {
  const double edges = slots / kBitmapSlots + 1;
  return 2 * costs.OneInput(edges) + costs.Search(edges, records) + 4 * costs.OneInput(records) +
         costs.RunningSums(records) + 2 * costs.Gather(edges) + costs.TwoInputs(edges);
}

double FindPlacesCycles(const Costs& costs, double slots) {
  const double words = std::ceil(slots / kArrayMultiple) * kArrayMultiple;
  const double doublings = std::log2(kBitmapSlots);
  return (1 + doublings) * costs.OneInput(words / (1 + doublings)) + 2 * costs.OneInput(words) +
         costs.AddEarlier(words, words / kBitmapSlots) + costs.Transpose(words / 2, 2);
}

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

double SetUpCycles(const TileShape& shape) {
  // It has many more buffers than the other updaters.
  constexpr double kCallsToAllocate = 100;
  return shape.problem.costs().Calls(kCallsToAllocate) + shape.Source().SetUpCycles();
}

double TileCycles(const TileShape& shape) {
  const Costs& costs = shape.problem.costs();
  const Problem& problem = shape.problem;
  const double slots = Real(shape.targets.slots);
  const double slices = Real(CeilDiv(shape.targets.slots, ArraySlots(shape)));
  const double filling_totals =
      Real((CopiesOfTile(problem) - 1) * ValueWords(problem)) * costs.OneInput(slots);
  if (problem.element_bytes() > kWordBytes)
    return filling_totals + 2 * slices * costs.Zip(slots / slices);
  if (!problem.reduction().needs_count) return filling_totals + WordTileCycles(shape);
  const double finishing =
      costs.Instruction(costs.compare_scalar, slots / slices) + costs.OneInput(slots / slices) +
      costs.Step(costs.divide, slots / slices) + costs.ReplaceMarked(slots / slices);
  return filling_totals + WordTileCycles(shape) + costs.OneInput(slots) + slices * finishing;
}

double StoreResultsCycles(const Problem& problem, double records) {
  const Costs& costs = problem.costs();
  const double combining = problem.reduction().combines()
                               ? costs.OneInput(records) + GatherValuesCycles(problem, records) +
                                     CombineValuesCycles(problem, records)
                               : 0;
  return costs.OneInput(records) + combining +
         records * Real(CopiesOfTile(problem) * ValueWords(problem)) * costs.scalar_store;
}

double UpdateCycles(const Problem& problem, double slots) {
  return CombineValuesCycles(problem, slots) +
         Real(CopiesOfTile(problem)) * ReplaceValuesCycles(problem, slots);
}

double FetchRecordsCycles(const TileShape& shape, double records) {
  const Problem& problem = shape.problem;
  const double slots = Real(shape.targets.slots);
  const double slices = Real(CeilDiv(shape.targets.slots, ArraySlots(shape)));
  return MarkTargetsCycles(shape.problem.costs(), slots, records) +
         slices *
             (FindPlacesCycles(shape.problem.costs(), slots / slices) +
              GatherValuesCycles(problem, slots / slices) + UpdateCycles(problem, slots / slices));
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
                       indices.bursts_along_axis && indices.burst_pitch % kSortRepeat == 0 &&
                       shape.chunk_length == shape.problem.update_count();
  return shape.Source().Cycles(Real(shape.indices.slots), SortedSlots(shape), Filters(shape)) +
         (by_lane ? shape.problem.costs().Sort(Real(shape.lanes * indices.burst_pitch),
                                               Real(shape.lanes))
                  : shape.problem.costs().Sort(SortedSlots(shape))) +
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
  return (1 - full) * applying +
         full * (shape.problem.costs().OneInput(1) + UpdateCycles(problem, targets));
}

}  // namespace ascend_scatter
