#include "op_host/core/tiles.h"

#include <algorithm>

#include "op_host/core/estimate.h"
#include "op_host/core/integers.h"
#include "op_host/core/panel.h"

namespace ascend_scatter {
namespace {

// Past this, a longer chunk saves little and delays the first one.
constexpr int64_t kPreferredChunkSlots = 4096;
constexpr double kFilterCyclesPerSlot = 0.36;
constexpr double kFilterSteps = 8;
constexpr double kSetupCycles = 1000;

struct Chunk {
  int64_t length;
  PanelPlan indices;
  PanelPlan updates;
};

void SizeTileBuffers(ScatterTiles& tiles, const ScatterTask& task, const PanelPlan& input) {
  const bool mean = task.reduction == Reduction::kMean;
  const bool narrow_integer = !InfoOf(task.dtype).is_float && ElementBytes(task) < sizeof(int64_t);
  const uint32_t word_a_slot = Narrow(input.slots * 4);
  tiles.input = input.panel;
  tiles.float_tile_bytes = WidensToFloat(task) ? word_a_slot : 0;
  tiles.count_bytes = CountsUpdates(task) ? word_a_slot : 0;
  tiles.touched_bytes = mean ? word_a_slot : 0;
  tiles.sum_bytes = mean && narrow_integer ? 2 * word_a_slot : 0;
}

void SizeChunkBuffers(ScatterTiles& tiles, const ScatterTask& task, const Chunk& chunk) {
  const bool float_updates = WidensToFloat(task) || (task.scaled && InfoOf(task.dtype).is_float);
  tiles.chunk_length = Narrow(chunk.length);
  tiles.indices = chunk.indices.panel;
  tiles.updates = chunk.updates.panel;
  tiles.word_bytes = Narrow(chunk.indices.slots * 4);
  tiles.mask_bytes = Narrow(chunk.indices.slots / 8);
  tiles.float_update_bytes = float_updates ? Narrow(chunk.updates.slots * 4) : 0;
}

int64_t UbBytes(const ScatterTiles& tiles) {
  return int64_t{tiles.tile_buffers} * tiles.input.bytes + 2 * int64_t{tiles.indices.bytes} +
         2 * int64_t{tiles.updates.bytes} + 3 * int64_t{tiles.word_bytes} +
         AllocatedBytes({tiles.mask_bytes, tiles.float_tile_bytes, tiles.float_update_bytes,
                         tiles.count_bytes, tiles.touched_bytes, tiles.sum_bytes});
}

// Gives `tiles` the longest chunk that fits beside its tile.
std::optional<Chunk> FitChunk(ScatterTiles& tiles, const ScatterTask& task,
                              const Platform& platform) {
  const ScatterDim& inner = task.inner;
  const ScatterDim& axis = task.axis;
  const int64_t lanes = tiles.tile_lanes;
  for (int64_t length = std::clamp<int64_t>(kPreferredChunkSlots / lanes, 1, axis.extent);
       length > 0; length /= 2) {
    const auto indices =
        PlanIndexPanel({lanes, inner.extent, inner.strides.indices},
                       {length, axis.extent, axis.strides.indices}, task.index_bytes);
    const auto updates =
        PlanUpdatePanel({lanes, inner.extent, inner.strides.updates},
                        {length, axis.extent, axis.strides.updates}, ElementBytes(task));
    if (!indices || !updates || std::max(indices->slots, updates->slots) > kMaxChunkSlots) continue;
    const Chunk chunk = {length, *indices, *updates};
    SizeChunkBuffers(tiles, task, chunk);
    if (UbBytes(tiles) <= platform.ub_bytes) return chunk;
  }
  return std::nullopt;
}

double CyclesPerHit(const ScatterTask& task) {
  if (task.reduction == Reduction::kNone) return kScalarStoreCycles;
  return CountsUpdates(task) ? 2 * kScalarUpdateCycles : kScalarUpdateCycles;
}

// Takes the indices to be spread evenly along the axis.
double Estimate(const ScatterTiles& tiles, const ScatterTask& task, const Platform& platform,
                const PanelPlan& input, const Chunk& chunk) {
  const auto indices = static_cast<double>(task.axis.extent);
  const double chunks = indices / tiles.chunk_length;
  const double hits = indices * tiles.tile_lanes * tiles.tile_length / task.target_length;
  const Transfer updates = task.scalar_updates ? Transfer{} : chunk.updates.transfer;
  const double chunk_load = chunk.indices.transfer.LoadCycles() + updates.LoadCycles();
  const double filter = kFilterSteps * kVectorStepCycles +
                        kFilterCyclesPerSlot * static_cast<double>(chunk.indices.slots);
  const double compute = chunks * filter + hits * CyclesPerHit(task);
  const double tile_moves = input.transfer.LoadCycles() + input.transfer.StoreCycles() +
                            kLoadLatencyCycles + kStoreLatencyCycles;
  const double streaming = chunks * (chunk_load + kLoadLatencyCycles);
  const auto rounds = static_cast<double>(CeilDiv(tiles.tile_count, platform.vector_cores));
  const double cycles = kSetupCycles + chunk_load + tile_moves + std::max(compute, streaming) +
                        (rounds - 1) * std::max(compute, streaming + tile_moves);
  const double tile_bytes = 2 * input.transfer.GmBytes() +
                            chunks * (chunk.indices.transfer.GmBytes() + updates.GmBytes());
  return EstimateUs(platform, cycles, tile_bytes * static_cast<double>(tiles.tile_count));
}

}  // namespace

std::optional<Plan> PlanTiles(const ScatterTask& task, const Platform& platform, int64_t tile_lanes,
                              int64_t tile_length) {
  const auto input =
      PlanDataPanel({tile_lanes, task.inner.extent, task.inner.strides.input},
                    {tile_length, task.target_length, task.axis.strides.input}, ElementBytes(task));
  if (!input || input->slots > kMaxTileSlots) return std::nullopt;

  ScatterTiles tiles{};
  tiles.tile_lanes = Narrow(tile_lanes);
  tiles.tile_length = Narrow(tile_length);
  tiles.lane_groups = CeilDiv(task.inner.extent, tile_lanes);
  tiles.windows = CeilDiv(task.target_length, tile_length);
  tiles.tile_count = OuterCount(task) * tiles.lane_groups * tiles.windows;
  tiles.tile_buffers = tiles.tile_count > platform.vector_cores ? 2 : 1;
  SizeTileBuffers(tiles, task, *input);
  if (UbBytes(tiles) > platform.ub_bytes) return std::nullopt;
  const auto chunk = FitChunk(tiles, task, platform);
  if (!chunk) return std::nullopt;
  return Plan{{Strategy{}, task, tiles, {}},
              Narrow(std::min<int64_t>(tiles.tile_count, platform.vector_cores)),
              Narrow(UbBytes(tiles)),
              Estimate(tiles, task, platform, *input, *chunk)};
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
