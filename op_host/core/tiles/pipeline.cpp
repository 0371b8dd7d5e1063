#include "op_host/core/tiles/pipeline.h"

#include <algorithm>

namespace ascend_scatter {
namespace {

// A chunk whose length is a multiple of this starts on a block of GM if its lane does.
constexpr int64_t kChunkMultiple = 32;
constexpr double kCallsPerTransfer = 5;
constexpr double kCallsPerTile = 30;

// The shortest length that needs no more chunks than `most` does.
int64_t EvenChunkLength(int64_t count, int64_t most) {
  if (most > kChunkMultiple && most < count) most -= most % kChunkMultiple;
  const int64_t even = CeilDiv(count, CeilDiv(count, most));
  return std::min({even > 4 * kChunkMultiple ? RoundUp(even, kChunkMultiple) : even, most, count});
}

bool Fits(const TileShape& shape, const UpdaterModel& updater) {
  const std::optional<int64_t> own_bytes = updater.ub_bytes(shape);
  return own_bytes &&
         *own_bytes + TotalBytes(shape.LoaderBuffers()) + TotalBytes(shape.TileBuffers()) <=
             shape.problem.platform().ub_bytes;
}

double GmBytes(const TileShape& shape, double chunks) {
  const Costs& costs = shape.problem.costs();
  const int64_t inner = shape.problem.inner().extent;
  const double lanes_in_use = Real(inner) / Real(RoundUp(inner, shape.lanes));
  const double chunk_bytes =
      shape.indices.transfer.GmBytes(costs) + shape.updates.transfer.GmBytes(costs);
  return (2 * shape.targets.transfer.GmBytes(costs) + chunks * chunk_bytes) * lanes_in_use *
         Real(shape.tile_count);
}

double EstimateUs(const TileShape& shape, const UpdaterModel& updater) {
  const Costs& costs = shape.problem.costs();
  const double chunks = Real(CeilDiv(shape.problem.update_count(), shape.chunk_length));
  const Transfer& indices = shape.indices.transfer;
  const Transfer& updates = shape.updates.transfer;
  const double chunk_load = indices.LoadCycles(costs) + updates.LoadCycles(costs);
  const double chunk =
      updater.chunk_cycles(shape) + (costs.issue + costs.Calls(kCallsPerTransfer)) *
                                        (indices.instructions + updates.instructions);
  const double tile_load = shape.targets.transfer.LoadCycles(costs) + costs.load_latency;
  const double tile_store = shape.targets.transfer.StoreCycles(costs) + costs.store_latency;
  // Work on a chunk overlaps the next chunk's load. Work on a tile's last chunk may overlap the
  // next tile's load, which waits until the tile before this one is stored.
  const double before_last_chunk = updater.tile_cycles(shape) + costs.Calls(kCallsPerTile) +
                                   (chunks - 1) * std::max(chunk, chunk_load + costs.load_latency);
  const double next_tile_ready = chunk_load + tile_load + (chunks > 1 ? 0 : tile_store);
  // With one buffer for tiles, only the start of a chunk overlaps that store and load.
  const double beginning = updater.sorts() ? updater.begin_cycles(shape) : 0;
  const double last_chunk = shape.tile_buffers == 2 ? std::max(chunk, next_tile_ready)
                                                    : std::max(beginning, tile_store + tile_load) +
                                                          std::max(chunk - beginning, chunk_load);
  const double rounds = shape.problem.platform().Rounds(shape.tile_count);
  const double cycles = std::max(updater.set_up_cycles(shape), chunk_load + tile_load) +
                        rounds * before_last_chunk + (rounds - 1) * last_chunk + chunk + tile_store;
  return shape.problem.platform().LaunchUs(shape.tile_count, cycles, GmBytes(shape, chunks));
}

// What it takes in addition if all the indices fall into one window.
double CrowdedExtraUs(const TileShape& shape, const UpdaterModel& updater) {
  if (shape.windows() == 1) return 0;
  TileShape crowded = shape;
  crowded.crowded = true;
  const double chunks = Real(CeilDiv(shape.problem.update_count(), shape.chunk_length));
  return shape.problem.platform().Rounds(shape.problem.group_count(shape.lanes)) * chunks *
         std::max(updater.chunk_cycles(crowded) - updater.chunk_cycles(shape), 0.0) /
         shape.problem.platform().clock_mhz;
}

// Lengths are a multiple of this, so that each window starts on a block of GM if its lane does.
int64_t WindowStep(const Problem& problem) {
  return problem.task.axis.input == 1 ? kBlockBytes / problem.element_bytes() : 1;
}

}  // namespace

void AddWholeAxisTiles(Ladders& ladders, const Problem& problem, const UpdaterModel& updater,
                       int64_t lane_multiple) {
  for (int64_t axis = 0; axis < problem.inner_axis_choices(); ++axis) {
    const Problem turned = WithInnerAxis(problem, axis);
    // A step is `lane_multiple` lanes.
    const int64_t all_steps = CeilDiv(turned.inner().extent, lane_multiple);
    const int64_t step_bytes = lane_multiple * turned.target_length() * turned.element_bytes();
    int64_t steps =
        std::min(turned.platform().ub_bytes / step_bytes, kMaxChunkSlots / lane_multiple);
    // A sort's fixed costs are per chunk and tile, so all of a tile's updates should be one chunk.
    // But lanes that lie side by side need long bursts.
    const int64_t for_bursts = turned.inner().strides.input == 1 ? 32 : 1;
    if (updater.sorts())
      steps =
          std::min(steps, std::max(updater.most_chunk_slots / turned.update_count(), for_bursts));
    if (steps == 0) continue;
    const auto groups =
        PieceCounts(turned, CeilDiv(all_steps, steps), all_steps, turned.outer_count());
    // An updater that sorts has work while a tile loads, and is quicker if lanes are padded.
    AddLadder(ladders, {axis, 0, lane_multiple, 1, updater.sorts() ? 1 : 2, 1}, kLaneGroups,
              groups);
    if (updater.sorts() && all_steps > 1 && turned.update_count() % kSortRepeat != 0)
      AddLadder(ladders, {axis, 0, lane_multiple, 1, 1, kSortRepeat}, kLaneGroups, groups);
  }
}

void AddWindowTiles(Ladders& ladders, const Problem& problem) {
  // A wider tile has longer bursts, but needs more windows, each of which reads the indices again.
  constexpr int64_t kWidestBurstBytes = 128;
  const int64_t step_bytes = WindowStep(problem) * problem.element_bytes();
  const int64_t all_steps = CeilDiv(problem.target_length(), WindowStep(problem));
  for (int64_t axis = 0; axis < problem.inner_axis_choices(); ++axis) {
    const Problem turned = WithInnerAxis(problem, axis);
    const ScatterDim inner = turned.inner();
    const int64_t widest = std::min(inner.extent, kWidestBurstBytes / turned.element_bytes());
    for (int64_t lanes = inner.strides.input == 1 ? widest : 1; lanes > 0;
         lanes = lanes == 1 ? 0 : CeilDiv(lanes, 4)) {
      const int64_t groups = turned.group_count(lanes);
      const int64_t least =
          std::max<int64_t>(CeilDiv(all_steps * lanes * step_bytes, turned.platform().ub_bytes), 2);
      // A second buffer helps only a core that has several tiles.
      const int64_t several = std::max(turned.platform().vector_cores / groups + 1, 2 * least - 2);
      for (const int64_t buffers : {1, 2}) {
        AddLadder(ladders, {axis, CeilDiv(inner.extent, lanes), lanes, 0, buffers, 1}, kWindows,
                  PieceCounts(turned, buffers == 1 ? least : several, all_steps, groups));
      }
    }
  }
}

std::optional<TileShape> CutTiles(const Problem& problem, int64_t lanes, int64_t length,
                                  int64_t most_buffers) {
  const ScatterDim inner = problem.inner();
  const int64_t block = kBlockBytes / problem.element_bytes();
  const int64_t windows = CeilDiv(problem.target_length(), length);
  const bool shifts = windows > 1 && lanes == 1 && problem.task.axis.input == 1 &&
                      length % block == 0 && inner.strides.input % block != 0;
  const Side positions = {length + (shifts ? block : 0), problem.target_length(),
                          problem.task.axis.input};
  auto targets =
      PlanLayout({lanes, inner.extent, inner.strides.input}, positions, problem.element_bytes());
  if (!targets || targets->slots > kMaxTileSlots) return std::nullopt;
  const int64_t tile_count = problem.group_count(lanes) * windows;
  const int tile_buffers =
      most_buffers == 2 && tile_count > problem.platform().vector_cores ? 2 : 1;
  if (tile_buffers * TotalBytes(targets->buffer) > problem.platform().ub_bytes) return std::nullopt;
  TileShape shape = {problem, lanes, length, tile_count, tile_buffers, *targets};
  shape.shifts_windows = shifts;
  shape.targets.transfer.aligned |= shifts;
  return shape;
}

std::optional<TileShape> CutTiles(const Problem& problem, const Choice& choice) {
  const Problem turned = WithInnerAxis(problem, choice[kInnerAxis]);
  const int64_t lanes =
      RoundUp(CeilDiv(turned.inner().extent, choice[kLaneGroups]), choice[kLaneMultiple]);
  const int64_t window =
      RoundUp(CeilDiv(turned.target_length(), choice[kWindows]), WindowStep(turned));
  return CutTiles(turned, choice[kWindows] == 1 ? lanes : std::min(lanes, turned.inner().extent),
                  std::min(window, turned.target_length()), choice[kTileBuffers]);
}

std::optional<TileShape> FitChunk(TileShape shape, const UpdaterModel& updater, int64_t multiple) {
  if (!Fits(shape, updater)) return std::nullopt;
  const Problem& problem = shape.problem;
  const ScatterDim inner = problem.inner();
  shape.chunk_buffers = updater.sorts() ? 1 : 2;
  const bool fits = ShrinkToFit(
      std::max<int64_t>(updater.most_chunk_slots / shape.lanes, 1), [&](int64_t& length) {
        shape.chunk_length = length = EvenChunkLength(problem.update_count(), length);
        const auto indices = PlanIndexLayout(
            problem, {shape.lanes, inner.extent, inner.strides.indices}, length, multiple);
        const auto updates = PlanUpdateLayout(
            problem, {shape.lanes, inner.extent, inner.strides.updates}, length, multiple);
        if (!indices || !updates || std::max(indices->slots, updates->slots) > kMaxChunkSlots)
          return false;
        shape.indices = *indices;
        shape.updates = *updates;
        return Fits(shape, updater);
      });
  return fits ? std::optional(shape) : std::nullopt;
}

Estimate EstimateTiles(const TileShape& shape, const UpdaterModel& updater) {
  return {EstimateUs(shape, updater), CrowdedExtraUs(shape, updater)};
}

std::string DescribeGrid(const TileGrid& grid, const TileLayouts& layouts) {
  return Concat(grid.tile_count, " tiles of ", grid.tile_lanes, " x ", grid.tile_length,
                ", indices in chunks of ", grid.tile_lanes, " x ", layouts.indices.length);
}

}  // namespace ascend_scatter
