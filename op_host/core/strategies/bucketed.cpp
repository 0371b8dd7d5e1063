// One launch sorts each chunk of updates into the workspace. In a second, each tile reads only its
// own segment of every chunk. Chunks and tiles are as long as UB allows, for the fewest segments.
#include <algorithm>
#include <cmath>

#include "op_host/core/engines.h"
#include "op_host/core/estimate.h"
#include "op_host/core/strategies/strategies.h"

namespace ascend_scatter {
namespace {

constexpr int64_t kLongestSortedChunk = 4096;
constexpr int64_t kUbBytesPerFedSlot = 180;
constexpr int64_t kMostTableChunks = 64;
constexpr int64_t kMostWorkspaceBytes = int64_t{1} << 30U;

struct Stage {
  KernelLaunch launch;
  double estimated_us;
};

// Each chunk is a part of a tile that spans its whole lane.
std::optional<Stage> SortingStage(ScatterTask task, const Platform& platform, int64_t length,
                                  int64_t buckets) {
  task.dtype = IntegerOfSameWidth(task.dtype);
  const auto indices = PlanIndexPanel({1, 1, 0}, {length, task.axis.extent, 1}, task.index_bytes);
  const auto updates = PlanUpdatePanel(
      {1, 1, 0}, {length, task.axis.extent, task.axis.strides.updates}, ElementBytes(task));
  if (!indices || !updates) return std::nullopt;
  const int64_t bounds = RoundUp(buckets + 1, kCompareLanes);
  const int64_t words = std::max(length, bounds);
  KernelLaunch launch{};
  launch.tiling.task = task;
  ScatterTiles& tiles = launch.tiling.tiles;
  tiles.tile_lanes = 1;
  tiles.lane_groups = tiles.windows = 1;
  tiles.tile_length = Narrow(task.target_length);
  tiles.part_length = tiles.chunk_length = Narrow(length);
  tiles.parts = CeilDiv(task.axis.extent, length);
  tiles.tile_count = OuterCount(task) * tiles.parts;
  tiles.indices = indices->panel;
  tiles.updates = updates->panel;
  tiles.record_bytes = Narrow((words + kSortSlack) * 8);
  tiles.word_bytes = Narrow(words * 4);
  tiles.mask_bytes = Narrow(words / 8);
  tiles.coarse_bytes = Narrow(bounds * 4);
  tiles.half_bytes = ElementBytes(task) == 1 ? Narrow(length * 2) : 0;
  launch.cores = CoresFor(tiles.tile_count, platform);
  launch.ub_bytes =
      Narrow(AllocatedBytes({tiles.mask_bytes, tiles.half_bytes}) +
             2 * AllocatedBytes({tiles.record_bytes, tiles.word_bytes, tiles.coarse_bytes,
                                 tiles.indices.bytes, tiles.updates.bytes}));
  if (launch.ub_bytes > platform.ub_bytes) return std::nullopt;

  const double count = Real(std::min(length, task.axis.extent));
  const Transfer block = {3, 3, 8 * count + Real(bounds) * 4};
  const double chunk = VectorCycles(14, 46, count) + SortCycles(count) +
                       std::log2(count + 1) * SearchRoundCycles(Real(bounds)) +
                       block.StoreCycles() + kStoreLatencyCycles;
  const double cycles = RampCycles(Real(words)) + indices->transfer.LoadCycles() +
                        chunk * Real(CeilDiv(tiles.tile_count, platform.vector_cores));
  const double bytes = indices->transfer.GmBytes() + updates->transfer.GmBytes() + block.GmBytes();
  return Stage{launch, EstimateUs(platform, cycles, bytes * Real(tiles.tile_count))};
}

// The longest chunks that fit, evened out so that the cores get as many each.
std::optional<Stage> FitSortingStage(const ScatterTask& task, const Platform& platform,
                                     int64_t buckets) {
  for (int64_t most = kLongestSortedChunk; most > 0; most -= kLongestSortedChunk / 32) {
    const int64_t chunks = FillRounds(CeilDiv(task.axis.extent, most), OuterCount(task), platform);
    const int64_t length = RoundUp(CeilDiv(task.axis.extent, chunks), kCompareLanes);
    if (auto stage = SortingStage(task, platform, length, buckets)) return stage;
  }
  return std::nullopt;
}

// The workspace holds int32 indices, and each update in the low bytes of a word.
std::optional<TileShape> FedTiles(const ScatterTask& task, const Platform& platform,
                                  const TileChoice& choice) {
  std::optional<TileShape> shape = CutTiles(task, platform, choice);
  if (!shape) return std::nullopt;
  const int64_t slots = RoundUp(platform.ub_bytes / kUbBytesPerFedSlot, kCompareLanes);
  const int64_t pitch = 4 / ElementBytes(task);
  shape->tiles.chunk_length = Narrow(slots);
  shape->indices = {{true, 1, Narrow(slots), 1, Narrow(slots * 4)}, slots, {}};
  shape->updates = {{true, 1, 0, Narrow(pitch), Narrow(slots * 4)}, slots * pitch, {}};
  return shape;
}

double ApplyingUs(const TileShape& shape, const Platform& platform, double segments) {
  const ScatterTask& task = *shape.task;
  const ScatterTiles& tiles = shape.tiles;
  const double hits = BusiestShare(Real(task.axis.extent) / Real(tiles.windows), tiles.windows) +
                      HotTargetHits(Real(task.axis.extent), task.target_length) /
                          Real(CeilDiv(tiles.windows, platform.vector_cores));
  const double filled = segments * (1 - std::exp(-hits / segments));
  const double chunks = std::ceil((hits + 4 * filled) / tiles.chunk_length);
  const Transfer fed = {2 * filled, 2 * filled, 8 * hits, false};
  const Transfer table = {1, segments, 8 * segments, false};
  const double feeding = 2 * segments * kScalarLoadCycles + kIssueCycles * fed.instructions +
                         table.LoadCycles() +
                         std::ceil(segments / kMostTableChunks) * kLoadLatencyCycles;
  const Transfer& input = shape.input.transfer;
  const double moves =
      input.LoadCycles() + input.StoreCycles() + kLoadLatencyCycles + kStoreLatencyCycles;
  const double applying = kScalarEngine.tile_cycles(shape) + hits * ScalarCyclesPerHit(task) +
                          VectorCycles(9 * chunks, 23, hits + 4 * filled);
  const double rounds = Real(CeilDiv(tiles.tile_count, platform.vector_cores));
  const double tile = tiles.tile_buffers == 1
                          ? feeding + applying + moves
                          : feeding + std::max(applying, moves) + moves / rounds;
  const double bytes = 2 * input.GmBytes() + fed.GmBytes() + table.GmBytes();
  return EstimateUs(platform, kScalarEngine.set_up_cycles(shape) + rounds * tile,
                    bytes * Real(tiles.tile_count));
}

std::optional<Plan> PlanFor(const ScatterTask& task, const Platform& platform,
                            const TileChoice& choice) {
  ScatterTask fed_task = task;
  fed_task.index_bytes = 4;
  fed_task.scalar_updates = false;
  std::optional<TileShape> shape = FedTiles(fed_task, platform, choice);
  if (!shape) return std::nullopt;
  const int64_t ub_bytes =
      SizeTiles(*shape, kScalarEngine).value_or(platform.ub_bytes) + kMostTableChunks * kBlockBytes;
  if (ub_bytes > platform.ub_bytes) return std::nullopt;
  std::optional<Stage> sorting = FitSortingStage(task, platform, shape->tiles.windows);
  if (!sorting) return std::nullopt;

  const ScatterTiles& chunks = sorting->launch.tiling.tiles;
  const int64_t block_words = 2 * int64_t{chunks.chunk_length} + shape->tiles.windows + 1;
  const ScatterBuckets buckets = {
      chunks.chunk_length,      Narrow(shape->tiles.windows),
      shape->tiles.tile_length, chunks.parts,
      chunks.tile_count,        Narrow(RoundUp(block_words * 4, kBlockBytes)),
      kMostTableChunks};
  if (buckets.chunk_count > kMostWorkspaceBytes / buckets.block_bytes) return std::nullopt;
  sorting->launch.tiling.buckets = buckets;
  const KernelLaunch applying = {{Strategy{}, true, fed_task, shape->tiles, buckets, {}, {}},
                                 CoresFor(shape->tiles.tile_count, platform),
                                 Narrow(ub_bytes)};
  return Plan{{sorting->launch, applying},
              buckets.chunk_count * buckets.block_bytes,
              sorting->estimated_us + ApplyingUs(*shape, platform, Real(buckets.lane_chunks))};
}

}  // namespace

Offer PlanBucketed(const Problem& problem, const Platform& platform) {
  const ScatterTask task = TaskWithInner(problem, std::nullopt);
  const ScatterStrides& strides = task.axis.strides;
  if (ElementBytes(task) > 4) return Offer::Decline("a sort record has no room for 64-bit updates");
  if (task.axis_part_count != 0 || strides.input != 1 || strides.indices != 1 ||
      strides.updates > 1) {
    return Offer::Decline("the scatter axis is not contiguous");
  }
  if (task.target_length >= kMaxKey - kKeyBias)
    return Offer::Decline("an index is too large to sort");
  Offer offer = Offer::Decline(
      "the axis is too short to split, or needs too many tiles or too much workspace");
  ForEachWindowLength(task, platform, 1, [&](int64_t length) {
    offer.Consider(PlanFor(task, platform, {1, length, 1, true}));
    return offer.Consider(PlanFor(task, platform, {1, length, 1, false}));
  });
  return offer;
}

}  // namespace ascend_scatter
