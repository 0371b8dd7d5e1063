#include "op_host/core/tiles.h"

#include "op_host/core/estimate.h"

namespace ascend_scatter {
namespace {

// Chunks that are a multiple of this start on a block of GM where their lane does.
constexpr int64_t kChunkGrain = 32;

// The shortest length that needs no more chunks than `length` does.
int64_t EvenChunkLength(int64_t positions, int64_t length) {
  const int64_t even = CeilDiv(positions, CeilDiv(positions, length));
  return std::min({even > 4 * kChunkGrain ? RoundUp(even, kChunkGrain) : even, length, positions});
}

int64_t Shorter(int64_t length) {
  const int64_t shorter = length * 3 / 4;
  return shorter > kChunkGrain ? shorter - shorter % kChunkGrain : shorter;
}

// Gives `shape` the longest chunk that fits beside its tile, and returns the UB that both take.
std::optional<int64_t> FitChunk(TileShape& shape, const Platform& platform,
                                const TileEngine& engine) {
  const ScatterTask& task = *shape.task;
  const int64_t lanes = shape.tiles.tile_lanes;
  for (int64_t length = std::max<int64_t>(engine.most_chunk_slots / lanes, 1); length > 0;
       length = Shorter(length)) {
    length = EvenChunkLength(shape.tiles.part_length, length);
    const auto indices =
        PlanIndexPanel({lanes, task.inner.extent, task.inner.strides.indices},
                       {length, task.axis.extent, task.axis.strides.indices}, task.index_bytes);
    const auto updates =
        PlanUpdatePanel({lanes, task.inner.extent, task.inner.strides.updates},
                        {length, task.axis.extent, task.axis.strides.updates}, ElementBytes(task));
    if (!indices || !updates || std::max(indices->slots, updates->slots) > kMaxChunkSlots) continue;
    shape.tiles.chunk_length = Narrow(length);
    shape.indices = *indices;
    shape.updates = *updates;
    const std::optional<int64_t> bytes = SizeTiles(shape, engine);
    if (bytes && *bytes <= platform.ub_bytes) return bytes;
  }
  return std::nullopt;
}

double Estimate(const TileShape& shape, const Platform& platform, const TileEngine& engine) {
  const ScatterTiles& tiles = shape.tiles;
  const double chunks = Real(CeilDiv(tiles.part_length, tiles.chunk_length));
  const Transfer& input = shape.input.transfer;
  const Transfer updates = shape.task->scalar_updates ? Transfer{} : shape.updates.transfer;
  const double chunk_load = shape.indices.transfer.LoadCycles() + updates.LoadCycles();
  const double issuing =
      kIssueCycles * (shape.indices.transfer.instructions + updates.instructions);
  const double chunk = engine.chunk_cycles(shape) + issuing;
  const double store = input.StoreCycles() + kStoreLatencyCycles;
  const double first_loads = chunk_load + input.LoadCycles() + kLoadLatencyCycles;
  // Each chunk overlaps the next one's load, and a tile's last chunk the next tile's.
  const double lead =
      engine.tile_cycles(shape) + (chunks - 1) * std::max(chunk, chunk_load + kLoadLatencyCycles);
  const double handover = chunks > 1 ? first_loads : first_loads + store;
  const double last_chunk = tiles.tile_buffers == 2
                                ? std::max(chunk, handover)
                                : chunk + store + input.LoadCycles() + kLoadLatencyCycles;
  const double rounds = Real(CeilDiv(tiles.tile_count, platform.vector_cores));
  const double cycles = std::max(engine.set_up_cycles(shape), first_loads) + rounds * lead +
                        (rounds - 1) * last_chunk + chunk + store;
  const double filled = Real(shape.task->inner.extent) / Real(tiles.lane_groups * tiles.tile_lanes);
  const double tile_bytes =
      2 * input.GmBytes() + chunks * (shape.indices.transfer.GmBytes() + updates.GmBytes());
  return EstimateUs(platform, cycles, tile_bytes * filled * Real(tiles.tile_count));
}

}  // namespace

std::optional<TileShape> CutTiles(const ScatterTask& task, const Platform& platform,
                                  const TileChoice& choice) {
  const auto input = PlanDataPanel({choice.lanes, task.inner.extent, task.inner.strides.input},
                                   {choice.length, task.target_length, task.axis.strides.input},
                                   ElementBytes(task));
  if (!input || input->slots > kMaxTileSlots) return std::nullopt;
  ScatterTiles tiles{};
  tiles.input = input->panel;
  tiles.tile_lanes = Narrow(choice.lanes);
  tiles.tile_length = Narrow(choice.length);
  tiles.lane_groups = CeilDiv(task.inner.extent, choice.lanes);
  tiles.sweep_tiles = Narrow(choice.sweep_tiles);
  tiles.windows = CeilDiv(task.target_length, choice.length * choice.sweep_tiles);
  tiles.part_length = choice.parts == 1
                          ? task.axis.extent
                          : RoundUp(CeilDiv(task.axis.extent, choice.parts), kChunkGrain);
  tiles.parts = CeilDiv(task.axis.extent, tiles.part_length);
  tiles.tile_count = OuterCount(task) * tiles.lane_groups * tiles.windows * tiles.parts;
  tiles.tile_buffers =
      choice.overlaps_tiles && tiles.tile_count * choice.sweep_tiles > platform.vector_cores ? 2
                                                                                             : 1;
  if (int64_t{tiles.tile_buffers} * tiles.input.bytes > platform.ub_bytes) return std::nullopt;
  return TileShape{&task, tiles, *input, {}, {}};
}

std::optional<int64_t> SizeTiles(TileShape& shape, const TileEngine& engine) {
  ScatterTiles& tiles = shape.tiles;
  tiles.indices = shape.indices.panel;
  tiles.updates = shape.updates.panel;
  const std::optional<int64_t> engine_bytes = engine.size(shape);
  if (!engine_bytes) return std::nullopt;
  const int64_t target_bytes =
      tiles.parts > 1 ? 0 : int64_t{tiles.tile_buffers} * tiles.input.bytes;
  return *engine_bytes + target_bytes + 2 * (int64_t{tiles.indices.bytes} + tiles.updates.bytes);
}

std::optional<Plan> PlanTiles(const ScatterTask& task, const Platform& platform,
                              const TileEngine& engine, const TileChoice& choice) {
  std::optional<TileShape> shape = CutTiles(task, platform, choice);
  const std::optional<int64_t> ub_bytes = shape ? FitChunk(*shape, platform, engine) : std::nullopt;
  if (!shape || !ub_bytes) return std::nullopt;
  KernelLaunch launch{};
  launch.tiling.task = task;
  launch.tiling.tiles = shape->tiles;
  launch.cores = CoresFor(shape->tiles.tile_count, platform);
  launch.ub_bytes = Narrow(*ub_bytes);
  return Plan{{launch}, 0, Estimate(*shape, platform, engine)};
}

Offer PlanWholeAxis(const Problem& problem, const Platform& platform, const TileEngine& engine,
                    int64_t lane_grain) {
  if (problem.task.axis_part_count != 0) return Offer::Decline(kNoSingleStride);
  Offer offer = Offer::Decline("the scatter axis is too long for UB");
  for (const ScatterTask& task : TileTasks(problem)) {
    const int64_t all_grains = CeilDiv(task.inner.extent, lane_grain);
    const int64_t grain_bytes = lane_grain * task.target_length * ElementBytes(task);
    int64_t grains =
        std::min({all_grains, platform.ub_bytes / grain_bytes, kMaxChunkSlots / lane_grain});
    for (int found = 0; grains > 0 && found < kTileCandidates; grains = grains * 2 / 3) {
      const int64_t groups = FillRounds(CeilDiv(all_grains, grains), OuterCount(task), platform);
      grains = CeilDiv(all_grains, groups);
      const TileChoice choice = {grains * lane_grain, task.target_length};
      found += offer.Consider(PlanTiles(task, platform, engine, choice)) ? 1 : 0;
    }
  }
  return offer;
}

std::vector<ScatterTask> TileTasks(const Problem& problem) {
  if (problem.lane_axes.empty()) return {TaskWithInner(problem, std::nullopt)};
  std::vector<ScatterTask> tasks;
  tasks.reserve(problem.lane_axes.size());
  for (size_t inner = 0; inner < problem.lane_axes.size(); ++inner) {
    tasks.push_back(TaskWithInner(problem, inner));
  }
  return tasks;
}

int64_t FillRounds(int64_t pieces, int64_t copies, const Platform& platform) {
  return RoundUp(pieces * copies, platform.vector_cores) / copies;
}

}  // namespace ascend_scatter
