#include "op_host/core/tiles/pipeline.h"

#include "op_host/core/planner/estimate.h"

namespace ascend_scatter {
namespace {

// A chunk whose length is a multiple of this starts on a block of GM if its lane does.
constexpr int64_t kChunkMultiple = 32;

// The shortest length that needs no more chunks than `length` does.
int64_t EvenChunkLength(int64_t positions, int64_t length) {
  const int64_t even = CeilDiv(positions, CeilDiv(positions, length));
  return std::min(
      {even > 4 * kChunkMultiple ? RoundUp(even, kChunkMultiple) : even, length, positions});
}

int64_t Shorter(int64_t length) {
  const int64_t shorter = length * 3 / 4;
  return shorter > kChunkMultiple ? shorter - shorter % kChunkMultiple : shorter;
}

bool FitChunk(TileShape& shape, const Platform& platform, const UpdaterModel& updater) {
  const Problem& problem = shape.problem;
  const ScatterDim inner = problem.inner();
  for (int64_t length = std::max<int64_t>(updater.most_chunk_slots / shape.lanes, 1); length > 0;
       length = Shorter(length)) {
    length = EvenChunkLength(shape.problem.update_count(), length);
    const auto indices =
        PlanIndexLayout(problem, {shape.lanes, inner.extent, inner.strides.indices}, length);
    const auto updates =
        PlanUpdateLayout(problem, {shape.lanes, inner.extent, inner.strides.updates}, length);
    if (!indices || !updates || std::max(indices->slots, updates->slots) > kMaxChunkSlots) continue;
    shape.chunk_length = length;
    shape.indices = *indices;
    shape.updates = *updates;
    const std::optional<int64_t> updater_bytes = updater.ub_bytes(shape);
    if (updater_bytes &&
        *updater_bytes + TotalBytes(shape.LoaderBuffers()) + TotalBytes(shape.TileBuffers()) <=
            platform.ub_bytes) {
      return true;
    }
  }
  return false;
}

double GmBytes(const TileShape& shape, double chunks) {
  const int64_t inner = shape.problem.inner().extent;
  const double lanes_in_use = Real(inner) / Real(RoundUp(inner, shape.lanes));
  const double chunk_bytes = shape.indices.transfer.GmBytes() + shape.updates.transfer.GmBytes();
  return (2 * shape.targets.transfer.GmBytes() + chunks * chunk_bytes) * lanes_in_use *
         Real(shape.tile_count);
}

double EstimateUs(const TileShape& shape, const Platform& platform, const UpdaterModel& updater) {
  const double chunks = Real(CeilDiv(shape.problem.update_count(), shape.chunk_length));
  const Transfer& indices = shape.indices.transfer;
  const Transfer& updates = shape.updates.transfer;
  const double chunk_load = indices.LoadCycles() + updates.LoadCycles();
  const double chunk =
      updater.chunk_cycles(shape) + price::kIssue * (indices.instructions + updates.instructions);
  const double tile_load = shape.targets.transfer.LoadCycles() + price::kLoadLatency;
  const double tile_store = shape.targets.transfer.StoreCycles() + price::kStoreLatency;
  // Work on a chunk overlaps the next chunk's load. Work on a tile's last chunk may overlap the
  // next tile's load, which waits until the tile before this one is stored.
  const double before_last_chunk =
      updater.tile_cycles(shape) + (chunks - 1) * std::max(chunk, chunk_load + price::kLoadLatency);
  const double next_tile_ready = chunk_load + tile_load + (chunks > 1 ? 0 : tile_store);
  const double last_chunk =
      shape.tile_buffers == 2 ? std::max(chunk, next_tile_ready) : chunk + tile_store + tile_load;
  const double rounds = Rounds(shape.tile_count, platform);
  const double cycles = std::max(updater.set_up_cycles(shape), chunk_load + tile_load) +
                        rounds * before_last_chunk + (rounds - 1) * last_chunk + chunk + tile_store;
  return LaunchUs(platform, shape.tile_count, cycles, GmBytes(shape, chunks));
}

}  // namespace

std::optional<TileShape> CutTiles(const Problem& problem, const Platform& platform,
                                  const TileChoice& choice) {
  const ScatterDim inner = problem.inner();
  const auto targets = PlanLayout({choice.lanes, inner.extent, inner.strides.input},
                                  {choice.length, problem.target_length(), problem.task.axis.input},
                                  problem.element_bytes());
  if (!targets || targets->slots > kMaxTileSlots) return std::nullopt;
  const int64_t tile_count = problem.outer_count() * CeilDiv(inner.extent, choice.lanes) *
                             CeilDiv(problem.target_length(), choice.length);
  const int tile_buffers = choice.loads_ahead && tile_count > platform.vector_cores ? 2 : 1;
  if (tile_buffers * TotalBytes(targets->buffer) > platform.ub_bytes) return std::nullopt;
  return TileShape{problem, choice.lanes, choice.length, tile_count, tile_buffers, *targets};
}

std::optional<TilePlan> PlanChunks(std::optional<TileShape> shape, const Platform& platform,
                                   const UpdaterModel& updater) {
  if (!shape || !FitChunk(*shape, platform, updater)) return std::nullopt;
  return TilePlan{*shape, EstimateUs(*shape, platform, updater)};
}

std::optional<TilePlan> PlanWholeAxis(const Problem& problem, const Platform& platform,
                                      const UpdaterModel& updater, int64_t lane_multiple) {
  std::optional<TilePlan> best;
  for (const Problem& turned : WithEachInnerAxis(problem)) {
    // A step is `lane_multiple` lanes.
    const int64_t all_steps = CeilDiv(turned.inner().extent, lane_multiple);
    const int64_t step_bytes = lane_multiple * turned.target_length() * turned.element_bytes();
    int64_t steps =
        std::min({all_steps, platform.ub_bytes / step_bytes, kMaxChunkSlots / lane_multiple});
    for (int found = 0; steps > 0 && found < kTileCandidates; steps = steps * 2 / 3) {
      steps =
          CeilDiv(all_steps, FillRounds(CeilDiv(all_steps, steps), turned.outer_count(), platform));
      const TileChoice choice = {steps * lane_multiple, turned.target_length()};
      found += KeepCheaper(best, PlanChunks(CutTiles(turned, platform, choice), platform, updater))
                   ? 1
                   : 0;
    }
  }
  return best;
}

std::string DescribeGrid(const TileGrid& grid, const TileLayouts& layouts) {
  return Concat(grid.tile_count, " tiles of ", grid.tile_lanes, " x ", grid.tile_length,
                ", indices in chunks of ", grid.tile_lanes, " x ", layouts.indices.length);
}

}  // namespace ascend_scatter
