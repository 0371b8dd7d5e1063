// Lanes that lie side by side take a compare and a select for each position and each place on the
// axis. Contiguous lanes take one select of the whole tile for each position.
#include <algorithm>

#include "op_host/core/planner/planner.h"
#include "op_host/core/primitives/indices.h"
#include "op_host/core/primitives/ramp.h"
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

double NoCycles(const TileShape& /*shape*/) { return 0; }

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
         Real(shape.chunk_length) *
             (TrapCycles(problem, lanes) + repeating_update + Real(shape.length) * pair);
}

constexpr UpdaterModel kSelectingUpdater = {kMaxChunkSlots, UbBytes, NoCycles, WordTileCycles,
                                            ChunkCycles};

int64_t RepeatsPerLane(const Problem& problem) {
  return kMaskBits * problem.element_bytes() / chip::kRepeatBytes;
}

TableUpdaterBuffers TableBuffersFor(const TileShape& shape) {
  const int64_t lanes = RoundUp(shape.lanes, kBlockWords);
  TableUpdaterBuffers buffers{};
  buffers.table = BufferOfBits(kTableMasks * kMaskBits);
  buffers.table_offsets = BufferOfWords(shape.indices.slots);
  if (shape.problem.task.traps) buffers.on_axis = BufferOfBits(shape.indices.slots);
  buffers.index_ramp = buffers.update_ramp = buffers.offsets = BufferOfWords(lanes);
  buffers.updates = BufferOfBytes(lanes * shape.problem.element_bytes());
  buffers.masks = BufferOfBits(lanes * kMaskBits);
  buffers.update_blocks = BufferOfBytes(lanes * RepeatsPerLane(shape.problem) * kBlockBytes);
  return buffers;
}

std::optional<int64_t> TableUbBytes(const TileShape& shape) {
  return TotalBytes(TableBuffersFor(shape));
}

double TableSetUpCycles(const TileShape& shape) {
  constexpr int kDoublings = 5;
  return OneInputCycles(kTableMasks * kBlockWords) +
         kBlockWords * (price::kScalarStore + kDoublings * price::kExpected.vector_issue) +
         2 * RampCycles(Real(shape.lanes));
}

double TableChunkCycles(const TileShape& shape) {
  const double slots = Real(shape.indices.slots);
  const double lanes = Real(shape.lanes);
  const double repeats = Real(RepeatsPerLane(shape.problem));
  // Gatherb and Brcb write a block for each lane.
  const double spreading = StepCycles(price::kGatherBlocks, lanes * kBlockWords) +
                           repeats * InstructionCycles(price::kOneInput, lanes * kBlockWords);
  const double selecting = price::kStepsBeforeSelect * OneInputCycles(1) +
                           StepCycles(price::kTwoInputsFullMask, lanes * repeats * kRepeatWords);
  const double position = 2 * InstructionCycles(price::kGather32, lanes) + spreading + selecting;
  return DecodeIndicesCycles(shape.problem, slots) + TrapCycles(shape.problem, slots) +
         2 * OneInputCycles(slots) + ClampCycles(slots) + Real(shape.chunk_length) * position;
}

constexpr UpdaterModel kTableUpdater = {kMaxChunkSlots, TableUbBytes, TableSetUpCycles, NoCycles,
                                        TableChunkCycles};

// Each lane is padded to the length of a mask. A longer lane is cut into windows.
std::optional<TileShape> CutPaddedTiles(const Problem& problem, const Platform& platform,
                                        int64_t lanes) {
  const int64_t length = std::min<int64_t>(problem.target_length(), kMaskBits);
  std::optional<TileShape> shape = CutTiles(problem, platform, {lanes, length});
  if (!shape) return shape;
  const int64_t bytes = problem.element_bytes();
  const int64_t stride = problem.inner().strides.input;
  const bool adjoin = length == kMaskBits && stride == length;
  shape->targets = {{kMaskBits, true, false, false, false},
                    lanes * kMaskBits,
                    BufferOfBytes(lanes * kMaskBits * bytes),
                    {1, Real(adjoin ? 1 : lanes), Real(lanes * length * bytes),
                     stride * bytes % kBlockBytes == 0}};
  return shape;
}

std::optional<TilePlan> PlanPaddedTiles(const Problem& problem, const Platform& platform) {
  std::optional<TilePlan> best;
  for (const Problem& turned : WithEachInnerAxis(problem)) {
    const int64_t extent = turned.inner().extent;
    const int64_t copies = turned.outer_count() * CeilDiv(turned.target_length(), kMaskBits);
    // Select counts its repeats in a uint8.
    int64_t lanes = std::min(extent, UINT8_MAX / RepeatsPerLane(turned));
    for (int found = 0; lanes > 0 && found < kTileCandidates; lanes = lanes * 3 / 4) {
      lanes = CeilDiv(extent, FillRounds(CeilDiv(extent, lanes), copies, platform));
      const auto plan =
          PlanChunks(CutPaddedTiles(turned, platform, lanes), platform, kTableUpdater);
      found += KeepCheaper(best, plan) ? 1 : 0;
    }
  }
  return best;
}

}  // namespace

Offer PlanSelect(const Problem& problem, const Platform& platform) {
  if (problem.element_bytes() > kWordBytes) return Offer::Decline("it takes no int64 data");
  if (problem.counts_updates())
    return Offer::Decline("it does not count updates, for a mean or to drop old values");
  if (problem.task.split_rank != 0) return Offer::Decline(kNoSingleStride);
  if (problem.target_length() > kLongestAxis)
    return Offer::Decline("the scatter axis is not short");
  if (problem.task.axis.input == 1 && problem.target_length() > 1 &&
      !problem.reduction().combines() && InfoOf(Kernel::kSelectByTable).Takes(problem.dtype)) {
    return GridOffer<SelectByTableTiling>(
        PlanPaddedTiles(problem, platform), platform, TableBuffersFor,
        "its operands have no contiguous side, or its buffers do not fit UB");
  }
  return GridOffer<SelectTiling>(
      PlanWholeAxis(problem, platform, kSelectingUpdater, kRepeatWords), platform, BuffersFor,
      "it needs a short axis, and another that is contiguous in every operand");
}

std::string DescribeWork(const SelectTiling& tiling) {
  return DescribeGrid(tiling.grid, tiling.layouts);
}

std::string DescribeWork(const SelectByTableTiling& tiling) {
  return DescribeGrid(tiling.grid, tiling.layouts) + ", masks from a table";
}

}  // namespace ascend_scatter
