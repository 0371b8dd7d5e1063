// Tiles whose hits the scalar unit applies.
#include "op_host/core/tiles/pipeline.h"

namespace ascend_scatter {
namespace {

// Past this, a longer chunk saves little and delays the start of the work.
constexpr int64_t kLongChunkSlots = 4096;

ScalarUpdaterBuffers BuffersFor(const TileShape& shape) {
  const Problem& problem = shape.problem;
  const UbBuffer word_per_target = BufferOfWords(shape.targets.slots);
  ScalarUpdaterBuffers buffers{};
  buffers.scratch = ScratchBuffersFor(shape.indices.slots);
  buffers.slot_bases = BufferOfWords(shape.indices.slots);
  if (problem.is_narrow_float()) buffers.float_tile = word_per_target;
  if (problem.is_narrow_float() || (problem.task.scaled && problem.is_float())) {
    buffers.float_updates = BufferOfWords(shape.updates.slots);
  }
  if (problem.counts_updates()) buffers.counts = word_per_target;
  if (problem.reduction().needs_count) {
    buffers.touched = word_per_target;
    if (!problem.is_float() && problem.element_bytes() < 8)
      buffers.int64_totals = BufferOfBytes(8 * shape.targets.slots);
  }
  return buffers;
}

std::optional<int64_t> UbBytes(const TileShape& shape) { return TotalBytes(BuffersFor(shape)); }

double SetUpCycles(const TileShape& shape) {
  return SlotTableCycles(shape.problem.costs(), shape.indices);
}

// The share of the updates that are the first to reach their target.
double FirstUpdateShare(const Problem& problem) {
  const double updates = Real(problem.update_count());
  return DistinctTargets(updates, Real(problem.target_length())) / updates;
}

double CyclesPerHit(const Problem& problem) {
  const Costs& costs = problem.costs();
  if (!problem.reduction().combines()) return costs.scalar_store + costs.Calls(3);
  if (!problem.counts_updates()) return costs.scalar_update + costs.Calls(4);
  // Every hit updates its target's count. A target's first hit stores the total, and later ones
  // update it.
  const double listing = problem.reduction().needs_count ? costs.scalar_store : 0;
  const double first = FirstUpdateShare(problem);
  return costs.scalar_update + costs.Calls(4) + first * (costs.scalar_store + listing) +
         (1 - first) * costs.scalar_update;
}

double FindHitsCycles(const TileShape& shape) {
  const Costs& costs = shape.problem.costs();
  const double slots = Real(shape.indices.slots);
  const double moving_to_window = shape.windows() > 1 ? costs.OneInput(slots) : 0;
  const double scaling = shape.targets.layout.bursts_along_axis ? 0 : costs.OneInput(slots);
  return DecodeIndicesCycles(shape.problem, slots) +
         MarkInWindowCycles(shape.problem, slots, shape.windows() == 1) + moving_to_window +
         scaling + costs.TwoInputs(slots) + costs.Compact(slots);
}

double TileCycles(const TileShape& shape) {
  const Costs& costs = shape.problem.costs();
  const Problem& problem = shape.problem;
  const double slots = Real(shape.targets.slots);
  const double converting = problem.is_narrow_float() ? 2 * costs.OneInput(slots) : 0;
  const double zeroing_counts = problem.counts_updates() ? costs.OneInput(slots) : 0;
  if (!problem.reduction().needs_count) return converting + zeroing_counts;
  const double touched = Real(shape.lanes * shape.length) * FirstUpdateShare(problem) *
                         Real(problem.update_count()) / Real(problem.target_length());
  // The quotient replaces the total, unless that is an int64 beside a smaller integer.
  const bool in_place = problem.is_float() || problem.element_bytes() == sizeof(int64_t);
  const double dividing = in_place ? costs.scalar_update : costs.scalar_store + costs.scalar_load;
  return converting + zeroing_counts + touched * dividing;
}

double ChunkCycles(const TileShape& shape) {
  const Problem& problem = shape.problem;
  const double converting =
      problem.is_narrow_float() ? shape.problem.costs().OneInput(Real(shape.updates.slots)) : 0;
  // The windows of one lane share its indices at random, and the launch waits for the busiest.
  const double chunks = Real(CeilDiv(problem.update_count(), shape.chunk_length));
  const double hits =
      BusiestShare(shape.hits() * chunks, shape.crowded ? 1 : shape.windows()) / chunks;
  return converting + FindHitsCycles(shape) + hits * CyclesPerHit(problem);
}

constexpr UpdaterModel kUpdater = {kLongChunkSlots, UbBytes, SetUpCycles, TileCycles, ChunkCycles};

Ladders Candidates(const Problem& problem) {
  Ladders ladders;
  AddWholeAxisTiles(ladders, problem, kUpdater);
  AddWindowTiles(ladders, problem);
  return ladders;
}

std::optional<Plan> Build(const Problem& problem, const Choice& choice) {
  return BuildGrid<ScalarTiling>(CutTiles(problem, choice), choice, kUpdater, BuffersFor);
}

}  // namespace

const Strategy kScalarStrategy = {GridObstacle, Candidates, Build, kTileChoiceNames};

std::string DescribeWork(const ScalarTiling& tiling) {
  return DescribeGrid(tiling.grid, tiling.layouts);
}

}  // namespace ascend_scatter
