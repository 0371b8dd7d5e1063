// One compare and one select for each pair of a position of the indices and a place on the axis.
#include <algorithm>

#include "op_host/core/planner/planner.h"
#include "op_host/core/primitives/indices.h"
#include "op_host/core/tiles/pipeline.h"
#include "op_host/core/tiles/word_tile.h"

namespace ascend_scatter {
namespace {

// Well past the length at which even a scalar loop is quicker.
constexpr int32_t kLongestAxis = 512;

// The lanes at each position must start on a block, and Compare reads whole repeats of them.
bool HasLanesSideBySide(const UbLayout& layout) {
  return !layout.bursts_along_axis &&
         (layout.same_for_all_positions || layout.burst_pitch % kRepeatWords == 0);
}

SelectingUpdaterBuffers BuffersFor(const TileShape& shape) {
  SelectingUpdaterBuffers buffers{};
  buffers.words = WordTileBuffersFor(shape);
  if (shape.problem.decodes_indices()) buffers.decoded_indices = BufferOfWords(shape.indices.slots);
  buffers.combined = buffers.shared_update = BufferOfWords(shape.lanes);
  buffers.mask = BufferOfBits(shape.lanes);
  return buffers;
}

std::optional<int64_t> UbBytes(const TileShape& shape) {
  const UbLayout& updates = shape.updates.layout;
  if (!HasLanesSideBySide(shape.targets.layout) || !HasLanesSideBySide(shape.indices.layout) ||
      !(updates.same_for_all_lanes || HasLanesSideBySide(updates))) {
    return std::nullopt;
  }
  return TotalBytes(BuffersFor(shape));
}

double SetUpCycles(const TileShape& /*shape*/) { return 0; }

double ChunkCycles(const TileShape& shape) {
  const Problem& problem = shape.problem;
  const double lanes = Real(std::min(shape.lanes, problem.inner().extent));
  const double combining =
      problem.reduction().combines() ? InstructionCycles(price::kTwoInputs, lanes) : 0;
  const double pair =
      StepCycles(price::kCompareScalar, lanes) + combining + ReplaceMarkedCycles(lanes);
  const double repeating_update =
      shape.updates.layout.same_for_all_lanes ? OneInputCycles(lanes) + GatherCycles(lanes) : 0;
  return DecodeIndicesCycles(problem, Real(shape.indices.slots)) +
         ToWordsCycles(problem, Real(shape.updates.slots)) +
         Real(shape.chunk_length) * (repeating_update + Real(shape.length) * pair);
}

constexpr UpdaterModel kSelectingUpdater = {kMaxChunkSlots, UbBytes, SetUpCycles, WordTileCycles,
                                            ChunkCycles};

}  // namespace

Offer PlanSelect(const Problem& problem, const Platform& platform) {
  if (problem.element_bytes() > kWordBytes) return Offer::Decline("it takes no int64 data");
  if (problem.counts_updates())
    return Offer::Decline("it does not count updates, for a mean or to drop old values");
  if (problem.task.split_rank != 0) return Offer::Decline(kNoSingleStride);
  if (problem.target_length() > kLongestAxis)
    return Offer::Decline("the scatter axis is not short");
  return GridOffer<SelectTiling>(
      PlanWholeAxis(problem, platform, kSelectingUpdater, kRepeatWords), platform, BuffersFor,
      "it needs a short axis, and another that is contiguous in every operand");
}

std::string DescribeWork(const SelectTiling& tiling) {
  return DescribeGrid(tiling.grid, tiling.layouts);
}

}  // namespace ascend_scatter
