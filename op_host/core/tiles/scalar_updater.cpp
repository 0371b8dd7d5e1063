#include "op_host/core/tiles/scalar_updater.h"

#include <algorithm>

#include "op_host/core/numerics/word_codec.h"
#include "op_host/core/primitives/slot_table.h"
#include "op_host/core/tiles/hit_finder.h"

namespace ascend_scatter {
namespace {

std::optional<int64_t> UbBytes(const TileShape& shape) {
  return TotalBytes(ScalarUpdaterBuffersFor(shape));
}

double SetUpCycles(const TileShape& shape) { return SlotTableCycles(shape.indices); }

// The share of the updates that are the first to reach their target.
double FirstUpdateShare(const Problem& problem) {
  const double updates = Real(problem.update_count());
  return DistinctTargets(updates, Real(problem.target_length())) / updates;
}

double TileCycles(const TileShape& shape) {
  const Problem& problem = shape.problem;
  const double slots = Real(shape.targets.slots);
  const double converting = problem.is_narrow_float() ? 2 * OneInputCycles(slots) : 0;
  const double zeroing_counts = problem.counts_updates() ? OneInputCycles(slots) : 0;
  if (!problem.reduction().needs_count) return converting + zeroing_counts;
  const double touched = Real(shape.lanes * shape.length) * FirstUpdateShare(problem) *
                         Real(problem.update_count()) / Real(problem.target_length());
  // The quotient replaces the total, unless that is an int64 beside a smaller integer.
  const bool in_place = problem.is_float() || problem.element_bytes() == sizeof(int64_t);
  const double dividing =
      in_place ? price::kScalarUpdate : price::kScalarStore + price::kScalarLoad;
  return converting + zeroing_counts + touched * dividing;
}

double ChunkCycles(const TileShape& shape) {
  const Problem& problem = shape.problem;
  const double converting =
      problem.is_narrow_float() ? OneInputCycles(Real(shape.updates.slots)) : 0;
  // The windows of one lane share its indices at random, and the launch waits for the busiest.
  const double chunks = Real(CeilDiv(problem.update_count(), shape.chunk_length));
  const double hits =
      BusiestShare(shape.hits() * chunks, shape.crowded ? 1 : shape.windows()) / chunks;
  return converting + FindHitsCycles(shape, Real(shape.indices.slots)) +
         hits * ScalarCyclesPerHit(problem);
}

}  // namespace

const UpdaterModel kScalarUpdater = {kLongChunkSlots, UbBytes, SetUpCycles, TileCycles,
                                     ChunkCycles};

ScalarUpdaterBuffers ScalarUpdaterBuffersFor(const TileShape& shape) {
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

double ScalarCyclesPerHit(const Problem& problem) {
  if (!problem.reduction().combines()) return price::kScalarStore;
  if (!problem.counts_updates()) return price::kScalarUpdate;
  // Every hit updates its target's count. A target's first hit stores the total, and later ones
  // update it.
  const int listing = problem.reduction().needs_count ? price::kScalarStore : 0;
  const double first = FirstUpdateShare(problem);
  return price::kScalarUpdate + first * (price::kScalarStore + listing) +
         (1 - first) * price::kScalarUpdate;
}

}  // namespace ascend_scatter
