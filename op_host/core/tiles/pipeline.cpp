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

bool FitChunk(TileShape& shape, const Platform& platform, const UpdaterModel& updater,
              int64_t multiple) {
  const Problem& problem = shape.problem;
  const ScatterDim inner = problem.inner();
  shape.chunk_buffers = updater.begin_cycles == nullptr ? 2 : 1;
  for (int64_t length = std::max<int64_t>(updater.most_chunk_slots / shape.lanes, 1); length > 0;
       length = Shorter(length)) {
    length = EvenChunkLength(shape.problem.update_count(), length);
    const auto indices = PlanIndexLayout(
        problem, {shape.lanes, inner.extent, inner.strides.indices}, length, multiple);
    const auto updates = PlanUpdateLayout(
        problem, {shape.lanes, inner.extent, inner.strides.updates}, length, multiple);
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
  // With one buffer for tiles, only the start of a chunk overlaps that store and load.
  const double beginning = updater.begin_cycles == nullptr ? 0 : updater.begin_cycles(shape);
  const double last_chunk = shape.tile_buffers == 2 ? std::max(chunk, next_tile_ready)
                                                    : std::max(beginning, tile_store + tile_load) +
                                                          std::max(chunk - beginning, chunk_load);
  const double rounds = Rounds(shape.tile_count, platform);
  const double cycles = std::max(updater.set_up_cycles(shape), chunk_load + tile_load) +
                        rounds * before_last_chunk + (rounds - 1) * last_chunk + chunk + tile_store;
  return LaunchUs(platform, shape.tile_count, cycles, GmBytes(shape, chunks));
}

// What it takes in addition if all the indices fall into one window.
double CrowdedExtraUs(const TileShape& shape, const Platform& platform,
                      const UpdaterModel& updater) {
  if (shape.windows() == 1) return 0;
  TileShape crowded = shape;
  crowded.crowded = true;
  const double chunks = Real(CeilDiv(shape.problem.update_count(), shape.chunk_length));
  return Rounds(shape.problem.group_count(shape.lanes), platform) * chunks *
         std::max(updater.chunk_cycles(crowded) - updater.chunk_cycles(shape), 0.0) /
         platform.clock_mhz;
}

// Lengths are a multiple of this, so that each window starts on a block of GM if its lane does.
int64_t WindowStep(const Problem& problem) {
  return problem.task.axis.input == 1 ? kBlockBytes / problem.element_bytes() : 1;
}

// Tries lengths for tiles of `lanes` lanes, from the longest that might fit downwards.
void TryWindows(std::optional<TilePlan>& best, const Problem& problem, const Platform& platform,
                const UpdaterModel& updater, int64_t lanes) {
  const int64_t groups = problem.group_count(lanes);
  const int64_t step = WindowStep(problem);
  const int64_t all_steps = CeilDiv(problem.target_length(), step);
  const int64_t most_steps = platform.ub_bytes / (lanes * step * problem.element_bytes());
  int64_t steps = std::min(CeilDiv(all_steps, 2), most_steps);
  for (int found = 0; steps > 0 && found < 3 * kTileCandidates / 2; steps = steps * 7 / 8) {
    steps = CeilDiv(all_steps, FillRounds(CeilDiv(all_steps, steps), groups, platform));
    if (steps == all_steps) return;
    const auto try_tiles = [&](bool loads_ahead) {
      return KeepCheaper(best,
                         PlanChunks(CutTiles(problem, platform, {lanes, steps * step, loads_ahead}),
                                    platform, updater));
    };
    try_tiles(true);
    found += try_tiles(false) ? 1 : 0;
  }
}

}  // namespace

std::optional<TileShape> CutTiles(const Problem& problem, const Platform& platform,
                                  const TileChoice& choice) {
  const ScatterDim inner = problem.inner();
  const int64_t block = kBlockBytes / problem.element_bytes();
  const int64_t windows = CeilDiv(problem.target_length(), choice.length);
  const bool shifts = windows > 1 && choice.lanes == 1 && problem.task.axis.input == 1 &&
                      choice.length % block == 0 && inner.strides.input % block != 0;
  const Side positions = {choice.length + (shifts ? block : 0), problem.target_length(),
                          problem.task.axis.input};
  auto targets = PlanLayout({choice.lanes, inner.extent, inner.strides.input}, positions,
                            problem.element_bytes());
  if (!targets || targets->slots > kMaxTileSlots) return std::nullopt;
  const int64_t tile_count = problem.group_count(choice.lanes) * windows;
  const int tile_buffers = choice.loads_ahead && tile_count > platform.vector_cores ? 2 : 1;
  if (tile_buffers * TotalBytes(targets->buffer) > platform.ub_bytes) return std::nullopt;
  TileShape shape = {problem, choice.lanes, choice.length, tile_count, tile_buffers, *targets};
  shape.shifts_windows = shifts;
  shape.targets.transfer.aligned |= shifts;
  return shape;
}

std::optional<TilePlan> PlanChunks(std::optional<TileShape> shape, const Platform& platform,
                                   const UpdaterModel& updater, int64_t multiple) {
  if (!shape || !FitChunk(*shape, platform, updater, multiple)) return std::nullopt;
  return TilePlan{*shape, EstimateUs(*shape, platform, updater),
                  CrowdedExtraUs(*shape, platform, updater), multiple};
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
    // A sort's fixed costs are per chunk and tile, so all of a tile's updates should be one chunk.
    if (updater.begin_cycles != nullptr)
      steps =
          std::min(steps, std::max<int64_t>(updater.most_chunk_slots / turned.update_count(), 32));
    for (int found = 0; steps > 0 && found < kTileCandidates; steps = steps * 3 / 4) {
      steps =
          CeilDiv(all_steps, FillRounds(CeilDiv(all_steps, steps), turned.outer_count(), platform));
      // An updater that sorts has work while a tile loads, and sorts whole groups by lane.
      const bool sorts = updater.begin_cycles != nullptr;
      const auto shape =
          CutTiles(turned, platform, {steps * lane_multiple, turned.target_length(), !sorts});
      const bool fits = KeepCheaper(best, PlanChunks(shape, platform, updater));
      if (fits && sorts && steps > 1 && turned.update_count() % kSortGroup != 0)
        KeepCheaper(best, PlanChunks(shape, platform, updater, kSortGroup));
      found += fits ? 1 : 0;
    }
  }
  return best;
}

std::optional<TilePlan> PlanWindows(const Problem& problem, const Platform& platform,
                                    const UpdaterModel& updater) {
  // A wider tile has longer bursts, but needs more windows, each of which reads the indices again.
  constexpr int64_t kWidestBurstBytes = 128;
  std::optional<TilePlan> best;
  for (const Problem& turned : WithEachInnerAxis(problem)) {
    const bool lanes_adjoin = turned.inner().strides.input == 1;
    const int64_t widest =
        std::min(turned.inner().extent, kWidestBurstBytes / turned.element_bytes());
    for (int64_t lanes = lanes_adjoin ? widest : 1; lanes > 0;
         lanes = lanes == 1 ? 0 : CeilDiv(lanes, 4)) {
      TryWindows(best, turned, platform, updater, lanes);
    }
  }
  return best;
}

std::optional<TilePlan> RefitTiles(const Problem& problem, const Platform& platform,
                                   const UpdaterModel& updater, const TilePlan& similar) {
  const TileShape& shape = similar.shape;
  const int64_t groups = CeilDiv(shape.problem.inner().extent, shape.lanes);
  const int64_t window =
      RoundUp(CeilDiv(problem.target_length(), shape.windows()), WindowStep(problem));
  std::optional<TilePlan> best;
  for (const Problem& turned : WithEachInnerAxis(problem)) {
    const int64_t extent = turned.inner().extent;
    // Lanes that lie side by side keep the length of their bursts.
    const int64_t lanes =
        turned.inner().strides.input == 1 ? std::min(shape.lanes, extent) : CeilDiv(extent, groups);
    const TileChoice choice = {lanes, std::min(window, problem.target_length()),
                               shape.tile_buffers == 2};
    KeepCheaper(best, PlanChunks(CutTiles(turned, platform, choice), platform, updater,
                                 similar.slot_multiple));
  }
  return best;
}

std::string DescribeGrid(const TileGrid& grid, const TileLayouts& layouts) {
  return Concat(grid.tile_count, " tiles of ", grid.tile_lanes, " x ", grid.tile_length,
                ", indices in chunks of ", grid.tile_lanes, " x ", layouts.indices.length);
}

}  // namespace ascend_scatter
