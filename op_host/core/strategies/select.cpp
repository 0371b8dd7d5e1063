// Lanes that lie side by side take a compare and a select for each position and each place on the
// axis. Contiguous lanes take one select of the whole tile for each position.
#include <algorithm>

#include "op_host/core/tiles/pipeline.h"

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
  const Problem& problem = shape.problem;
  const bool converts = problem.element_bytes() < kWordBytes;
  buffers.words.halves =
      HalvesBufferFor(problem, std::max(shape.targets.slots, shape.updates.slots));
  if (converts) buffers.words.tile = BufferOfWords(shape.targets.slots);
  if (converts || problem.task.scaled) buffers.words.updates = BufferOfWords(shape.updates.slots);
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
  const Costs& costs = shape.problem.costs();
  const Problem& problem = shape.problem;
  const double lanes = Real(std::min(shape.lanes, problem.inner().extent));
  const double combining =
      problem.reduction().combines() ? costs.Instruction(costs.two_inputs, lanes) : 0;
  const double pair =
      costs.Step(costs.compare_scalar, lanes) + combining + costs.ReplaceMarked(lanes);
  const double repeating_update =
      shape.updates.layout.same_for_all_lanes ? costs.OneInput(lanes) + costs.Gather(lanes) : 0;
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
  const Costs& costs = shape.problem.costs();
  constexpr int kDoublings = 5;
  return costs.OneInput(kTableMasks * kBlockWords) +
         kBlockWords * (costs.scalar_store + kDoublings * costs.vector_issue) +
         2 * costs.Ramp(Real(shape.lanes));
}

double TableChunkCycles(const TileShape& shape) {
  const Costs& costs = shape.problem.costs();
  const double slots = Real(shape.indices.slots);
  const double lanes = Real(shape.lanes);
  const double repeats = Real(RepeatsPerLane(shape.problem));
  // Gatherb and Brcb write a block for each lane.
  const double spreading = costs.Step(costs.gather_blocks, lanes * kBlockWords) +
                           repeats * costs.Instruction(costs.one_input, lanes * kBlockWords);
  const double selecting = chip::kStepsBeforeSelect * costs.OneInput(1) +
                           costs.Step(costs.two_inputs_full_mask, lanes * repeats * kRepeatWords);
  const double position = 2 * costs.Instruction(costs.gather32, lanes) + spreading + selecting;
  return DecodeIndicesCycles(shape.problem, slots) + TrapCycles(shape.problem, slots) +
         2 * costs.OneInput(slots) + costs.Clamp(slots) + Real(shape.chunk_length) * position;
}

constexpr UpdaterModel kTableUpdater = {kMaxChunkSlots, TableUbBytes, TableSetUpCycles, NoCycles,
                                        TableChunkCycles};

bool UsesTable(const Problem& problem) {
  return problem.task.axis.input == 1 && problem.target_length() > 1 &&
         !problem.reduction().combines() && InfoOf(Kernel::kSelectByTable).Takes(problem.dtype);
}

// Each lane is padded to the length of a mask. A longer lane is cut into windows.
std::optional<TileShape> CutPaddedTiles(const Problem& problem, int64_t groups) {
  const int64_t lanes = CeilDiv(problem.inner().extent, groups);
  const int64_t length = std::min<int64_t>(problem.target_length(), kMaskBits);
  std::optional<TileShape> shape = CutTiles(problem, lanes, length, 2);
  if (!shape || lanes * RepeatsPerLane(problem) > UINT8_MAX) return std::nullopt;
  const int64_t bytes = problem.element_bytes();
  const int64_t stride = problem.inner().strides.input;
  const bool adjoin = length == kMaskBits && stride == length;
  UbLayout layout = {};
  layout.burst_pitch = kMaskBits;
  layout.bursts_along_axis = true;
  shape->targets = {layout,
                    lanes * kMaskBits,
                    BufferOfBytes(lanes * kMaskBits * bytes),
                    {1, Real(adjoin ? 1 : lanes), Real(lanes * length * bytes),
                     stride * bytes % kBlockBytes == 0}};
  return shape;
}

Obstacle ObstacleTo(const Problem& problem) {
  if (problem.element_bytes() > kWordBytes) return "it takes no int64 data";
  if (problem.counts_updates())
    return "it does not count updates, for a mean or to drop old values";
  if (problem.target_length() > kLongestAxis) return "the scatter axis is not short";
  return GridObstacle(problem);
}

Ladders Candidates(const Problem& problem) {
  Ladders ladders;
  if (!UsesTable(problem)) {
    AddWholeAxisTiles(ladders, problem, kSelectingUpdater, kRepeatWords);
    return ladders;
  }
  const int64_t windows = CeilDiv(problem.target_length(), kMaskBits);
  // Select counts its repeats in a uint8.
  const int64_t most_lanes = UINT8_MAX / RepeatsPerLane(problem);
  for (int64_t axis = 0; axis < problem.inner_axis_choices(); ++axis) {
    const Problem turned = WithInnerAxis(problem, axis);
    const int64_t extent = turned.inner().extent;
    AddLadder(
        ladders, {axis, 0, 1, windows, 2, 1}, kLaneGroups,
        PieceCounts(turned, CeilDiv(extent, most_lanes), extent, turned.outer_count() * windows));
  }
  return ladders;
}

std::optional<Plan> Build(const Problem& problem, const Choice& choice) {
  if (!UsesTable(problem))
    return BuildGrid<SelectTiling>(CutTiles(problem, choice), choice, kSelectingUpdater,
                                   BuffersFor);
  const auto tiles =
      CutPaddedTiles(WithInnerAxis(problem, choice[kInnerAxis]), choice[kLaneGroups]);
  return BuildGrid<SelectByTableTiling>(tiles, choice, kTableUpdater, TableBuffersFor);
}

}  // namespace

const Strategy kSelectStrategy = {
    ObstacleTo, Candidates, Build, kTileChoiceNames,
    "it needs a short axis, and another that is contiguous in every operand"};

std::string DescribeWork(const SelectTiling& tiling) {
  return DescribeGrid(tiling.grid, tiling.layouts);
}

std::string DescribeWork(const SelectByTableTiling& tiling) {
  return DescribeGrid(tiling.grid, tiling.layouts) + ", masks from a table";
}

}  // namespace ascend_scatter
