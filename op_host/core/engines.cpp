#include "op_host/core/engines.h"

#include <algorithm>
#include <cmath>

#include "op_host/core/estimate.h"

namespace ascend_scatter {
namespace {

// Past this, a longer chunk saves little and delays the first one.
constexpr int64_t kMostChunkSlots = 4096;

int64_t SizeFinder(TileShape& shape, int64_t slots) {
  shape.tiles.word_bytes = Narrow(slots * 4);
  shape.tiles.mask_bytes = Narrow(slots / 8);
  return 3 * slots * 4 + AllocatedBytes({shape.tiles.mask_bytes});
}

double FinderSetUpCycles(const TileShape& shape) {
  const double slots = Real(shape.indices.slots);
  return RampCycles(slots) + (shape.indices.panel.bursts > 1 ? VectorCycles(6, 8, slots) : 0);
}

double FinderCycles(const TileShape& shape) {
  return VectorCycles(7.5, 23, Real(shape.indices.slots));
}

std::optional<int64_t> SizeScalar(TileShape& shape) {
  const ScatterTask& task = *shape.task;
  ScatterTiles& tiles = shape.tiles;
  const bool mean = task.reduction == Reduction::kMean;
  const bool is_float = InfoOf(task.dtype).is_float;
  const uint32_t word_a_slot = Narrow(shape.input.slots * 4);
  tiles.wide_tile_bytes = WidensToFloat(task) ? word_a_slot : 0;
  tiles.wide_update_bytes =
      WidensToFloat(task) || (task.scaled && is_float) ? Narrow(shape.updates.slots * 4) : 0;
  tiles.count_bytes = CountsUpdates(task) ? word_a_slot : 0;
  tiles.touched_bytes = mean ? word_a_slot : 0;
  tiles.sum_bytes = mean && !is_float && ElementBytes(task) < 8 ? 2 * word_a_slot : 0;
  return SizeFinder(shape, shape.indices.slots) +
         AllocatedBytes({tiles.wide_tile_bytes, tiles.wide_update_bytes, tiles.count_bytes,
                         tiles.touched_bytes, tiles.sum_bytes});
}

double ScalarTileCycles(const TileShape& shape) {
  const ScatterTask& task = *shape.task;
  const double casts = WidensToFloat(task) ? VectorCycles(2, 2, Real(shape.input.slots)) : 0;
  if (task.reduction != Reduction::kMean) return casts;
  const double load = Real(task.axis.extent) / task.target_length;
  const double touched = Real(shape.input.slots) * (1 - std::exp(-load));
  return casts + touched * (kScalarStoreCycles + kScalarUpdateCycles);
}

double ScalarChunkCycles(const TileShape& shape) {
  const ScatterTask& task = *shape.task;
  // Windows of one lane share its indices at random, and the launch waits for the busiest.
  const double chunks = Real(CeilDiv(task.axis.extent, shape.tiles.chunk_length));
  const double hot = shape.tiles.windows == 1
                         ? 0
                         : HotTargetHits(Real(shape.tiles.chunk_length), task.target_length);
  const double hits = BusiestShare(shape.Hits() * chunks, shape.tiles.windows) / chunks + hot;
  return FinderCycles(shape) + hits * ScalarCyclesPerHit(task);
}

// The same buffers serve a chunk's hits and then, a slice at a time, the tile's targets.
int64_t SliceSlots(const TileShape& shape) {
  return std::max(shape.indices.slots,
                  RoundUp(std::min(shape.input.slots, CeilDiv(shape.input.slots, 8) + 512), 128));
}

std::optional<int64_t> SizeSorting(TileShape& shape) {
  if (shape.indices.slots > kMostChunkSlots) return std::nullopt;
  ScatterTiles& tiles = shape.tiles;
  const int64_t slots = SliceSlots(shape);
  tiles.record_bytes = Narrow((slots + kSortSlack) * 8);
  tiles.coarse_bytes = Narrow(CeilDiv(shape.input.slots, kCoarseStride) * 4);
  return SizeWordTile(shape) + SizeFinder(shape, slots) + slots * 4 +
         AllocatedBytes({tiles.record_bytes, tiles.record_bytes, tiles.coarse_bytes});
}

double SortingSetUpCycles(const TileShape& shape) {
  return FinderSetUpCycles(shape) + RampCycles(Real(SliceSlots(shape)));
}

double SortingChunkCycles(const TileShape& shape) {
  const double hits = shape.Hits();
  const double targets = Real(shape.input.slots);
  const double load = Real(shape.tiles.chunk_length) / shape.tiles.tile_length;
  const double longest_run =
      std::min(load + 3 * std::sqrt(load) + 2, Real(shape.tiles.chunk_length));
  const double scan_rounds =
      shape.task->reduction == Reduction::kNone ? 0 : std::ceil(std::log2(longest_run)) + 0.6;
  const double search_rounds = std::ceil(std::log2(std::min(hits, targets) + 1));
  const double slices = Real(CeilDiv(shape.input.slots, SliceSlots(shape)));
  return FinderCycles(shape) + VectorCycles(19, 88, hits) + SortCycles(hits) +
         scan_rounds * VectorCycles(11, 47, hits) +
         search_rounds * SearchRoundCycles(targets / kCoarseStride) +
         slices * (VectorCycles(9, 45, targets / slices) + 4 * SearchRoundCycles(targets / slices));
}

}  // namespace

const TileEngine kScalarEngine = {kMostChunkSlots, SizeScalar, FinderSetUpCycles, ScalarTileCycles,
                                  ScalarChunkCycles};
const TileEngine kSortingEngine = {kMostChunkSlots, SizeSorting, SortingSetUpCycles, WordTileCycles,
                                   SortingChunkCycles};

std::optional<std::string_view> WordEngineObstacle(const Problem& problem) {
  if (ElementBytes(problem.task) > 4) return "the vector unit has no 64-bit arithmetic";
  if (CountsUpdates(problem.task))
    return "it does not count updates, for a mean or to drop old values";
  return std::nullopt;
}

std::optional<std::string_view> SortingEngineObstacle(const Problem& problem) {
  const Reduction reduction = problem.task.reduction;
  if (problem.deterministic && InfoOf(problem.task.dtype).is_float &&
      (reduction == Reduction::kAdd || reduction == Reduction::kMul)) {
    return "it reorders float arithmetic, which deterministic mode forbids";
  }
  return WordEngineObstacle(problem);
}

double ScalarCyclesPerHit(const ScatterTask& task) {
  if (task.reduction == Reduction::kNone) return kScalarStoreCycles;
  return CountsUpdates(task) ? 1.8 * kScalarUpdateCycles : kScalarUpdateCycles;
}

int64_t SizeWordTile(TileShape& shape) {
  const ScatterTask& task = *shape.task;
  ScatterTiles& tiles = shape.tiles;
  const bool narrow = ElementBytes(task) < 4;
  tiles.wide_tile_bytes = narrow || tiles.parts > 1 ? Narrow(shape.input.slots * 4) : 0;
  tiles.wide_update_bytes = narrow || task.scaled ? Narrow(shape.updates.slots * 4) : 0;
  tiles.half_bytes =
      ElementBytes(task) == 1 ? Narrow(std::max(shape.input.slots, shape.updates.slots) * 2) : 0;
  return AllocatedBytes({tiles.wide_tile_bytes, tiles.wide_update_bytes, tiles.half_bytes});
}

double WordTileCycles(const TileShape& shape) {
  const ScatterTask& task = *shape.task;
  const double steps = ElementBytes(task) == 4 ? 0 : InfoOf(task.dtype).is_float ? 2 : 6;
  return VectorCycles(steps, steps, Real(shape.input.slots));
}

}  // namespace ascend_scatter
