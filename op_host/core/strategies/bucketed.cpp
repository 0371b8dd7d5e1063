// One launch sorts each chunk of updates into the workspace. In a second, each bucket reads only
// its own segment of every chunk. More buckets mean more segments, and fewer mean that each tile
// filters more of its neighbours' updates, so the planner tries several widths.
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

constexpr int64_t kMostSweepTiles = 64;

int64_t ValueBytes(const ScatterTask& task) { return std::max<int64_t>(ElementBytes(task), 4); }

// An update in the workspace is an int32 index and a value.
int64_t SlotBytes(const ScatterTask& task) { return 4 + ValueBytes(task); }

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
  const int64_t bounds = RoundUp(buckets + 1, kCompareLanes);
  if (!indices || !updates || bounds * 4 > platform.ub_bytes) return std::nullopt;
  const int64_t words = std::max(length, bounds);
  KernelLaunch launch{};
  launch.tiling.task = task;
  ScatterTiles& tiles = launch.tiling.tiles;
  tiles.tile_lanes = tiles.sweep_tiles = 1;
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
  tiles.wide_update_bytes = ElementBytes(task) == 8 ? Narrow(length * 4) : 0;
  launch.cores = CoresFor(tiles.tile_count, platform);
  launch.ub_bytes =
      Narrow(AllocatedBytes({tiles.mask_bytes, tiles.half_bytes, tiles.wide_update_bytes}) +
             2 * AllocatedBytes({tiles.record_bytes, tiles.word_bytes, tiles.coarse_bytes,
                                 tiles.indices.bytes, tiles.updates.bytes}));
  if (launch.ub_bytes > platform.ub_bytes) return std::nullopt;

  const double count = Real(std::min(length, task.axis.extent));
  const Transfer block = {3, 3, Real(SlotBytes(task)) * count + Real(bounds) * 4};
  const double chunk =
      (ElementBytes(task) == 8 ? VectorCycles(28, 94, count) : VectorCycles(14, 46, count)) +
      SortCycles(count) + std::log2(count + 1) * SearchRoundCycles(Real(bounds)) +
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

// The workspace holds int32 indices, and each update in the low bytes of a word or two.
std::optional<TileShape> FedTiles(const ScatterTask& task, const Platform& platform,
                                  const TileChoice& choice) {
  std::optional<TileShape> shape = CutTiles(task, platform, choice);
  if (!shape) return std::nullopt;
  const int64_t slots = RoundUp(platform.ub_bytes / kUbBytesPerFedSlot, kCompareLanes);
  const int64_t pitch = ValueBytes(task) / ElementBytes(task);
  shape->tiles.chunk_length = Narrow(slots);
  shape->indices = {{true, 1, Narrow(slots), 1, Narrow(slots * 4)}, slots, {}};
  shape->updates = {
      {true, 1, 0, Narrow(pitch), Narrow(slots * ValueBytes(task))}, slots * pitch, {}};
  return shape;
}

// For one bucket: its updates, and the segments that hold any.
struct BucketLoad {
  double hits;
  double filled_segments;

  double Slots() const { return hits + 4 * filled_segments; }
};

BucketLoad LoadOf(const TileShape& shape, double segments) {
  const int64_t buckets = shape.tiles.windows;
  const double hits = BusiestShare(Real(shape.task->axis.extent) / Real(buckets), buckets);
  return {hits, segments * (1 - std::exp(-hits / segments))};
}

double ApplyingUs(const TileShape& shape, const Platform& platform, double segments) {
  const ScatterTask& task = *shape.task;
  const ScatterTiles& tiles = shape.tiles;
  const BucketLoad load = LoadOf(shape, segments);
  const double sweep = tiles.sweep_tiles;
  const double slot_bytes = Real(SlotBytes(task));
  const Transfer fed = {2 * load.filled_segments, 2 * load.filled_segments,
                        slot_bytes * load.Slots(), false};
  const Transfer table = {1, segments, 8 * segments, false};
  const double feeding = 2 * segments * kScalarLoadCycles + kIssueCycles * fed.instructions +
                         table.LoadCycles() +
                         std::ceil(segments / kMostTableChunks) * kLoadLatencyCycles;
  const Transfer& input = shape.input.transfer;
  const double moves =
      input.LoadCycles() + input.StoreCycles() + kLoadLatencyCycles + kStoreLatencyCycles;
  const double chunks = std::ceil(load.Slots() / tiles.chunk_length);
  const double applying = kScalarEngine.tile_cycles(shape) +
                          load.hits / sweep * ScalarCyclesPerHit(task) +
                          VectorCycles(9 * chunks, 23, load.Slots());
  const double tile = tiles.tile_buffers == 1 ? applying + moves : std::max(applying, moves);
  const double hot = HotTargetHits(Real(task.axis.extent), task.target_length);
  const double cycles =
      kScalarEngine.set_up_cycles(shape) + (tiles.tile_buffers == 1 ? 0 : moves) +
      hot * ScalarCyclesPerHit(task) +
      Real(CeilDiv(tiles.tile_count, platform.vector_cores)) * (feeding + sweep * tile);
  const double spilled = sweep > 1 ? sweep * slot_bytes * load.Slots() : 0;
  const double bytes = 2 * sweep * input.GmBytes() + fed.GmBytes() + table.GmBytes() + spilled;
  return EstimateUs(platform, cycles, bytes * Real(tiles.tile_count));
}

ScatterBuckets BucketsOf(const ScatterTiles& chunks, const TileShape& shape) {
  const ScatterTiles& tiles = shape.tiles;
  // The last segment's values are read up to a whole block of slots past the end.
  const int64_t table_bytes =
      std::max<int64_t>((tiles.windows + 1) * 4, 8 * ValueBytes(*shape.task));
  const int64_t block_bytes = chunks.chunk_length * SlotBytes(*shape.task) + table_bytes;
  const auto expected_slots = static_cast<int64_t>(LoadOf(shape, Real(chunks.parts)).Slots());
  return {chunks.chunk_length,
          Narrow(tiles.windows),
          tiles.tile_length * tiles.sweep_tiles,
          chunks.parts,
          chunks.tile_count,
          Narrow(ValueBytes(*shape.task)),
          Narrow(RoundUp(block_bytes, kBlockBytes)),
          kMostTableChunks,
          tiles.sweep_tiles > 1 ? RoundUp(2 * expected_slots, kCompareLanes) : 0};
}

std::optional<Plan> PlanFor(const ScatterTask& task, const Platform& platform,
                            const TileChoice& choice) {
  ScatterTask fed_task = task;
  fed_task.index_bytes = 4;
  fed_task.wraps = false;
  fed_task.scalar_updates = false;
  std::optional<TileShape> shape = FedTiles(fed_task, platform, choice);
  if (!shape) return std::nullopt;
  const int64_t ub_bytes =
      SizeTiles(*shape, kScalarEngine).value_or(platform.ub_bytes) + kMostTableChunks * kBlockBytes;
  if (ub_bytes > platform.ub_bytes) return std::nullopt;
  std::optional<Stage> sorting = FitSortingStage(task, platform, shape->tiles.windows);
  if (!sorting) return std::nullopt;

  const ScatterBuckets buckets = BucketsOf(sorting->launch.tiling.tiles, *shape);
  sorting->launch.tiling.buckets = buckets;
  const KernelLaunch applying = {{Strategy{}, true, fed_task, shape->tiles, buckets, {}, {}},
                                 CoresFor(shape->tiles.tile_count, platform),
                                 Narrow(ub_bytes)};
  const int64_t workspace_bytes = buckets.chunk_count * buckets.block_bytes +
                                  applying.cores * buckets.spill_slots * SlotBytes(task);
  if (workspace_bytes > kMostWorkspaceBytes) return std::nullopt;
  return Plan{{sorting->launch, applying},
              workspace_bytes,
              sorting->estimated_us + ApplyingUs(*shape, platform, Real(buckets.lane_chunks))};
}

// Tiles of at most `length`, in buckets that fill whole rounds over the cores.
void ConsiderSweeps(Offer& offer, const ScatterTask& task, const Platform& platform,
                    int64_t length) {
  const int64_t lanes = OuterCount(task);
  const int64_t tiles = CeilDiv(task.target_length, length);
  for (int64_t sweep = 2; sweep <= std::min(kMostSweepTiles, tiles * lanes / platform.vector_cores);
       sweep += (sweep + 1) / 2) {
    const int64_t buckets = FillRounds(CeilDiv(tiles, sweep), lanes, platform);
    const int64_t even = RoundUp(CeilDiv(task.target_length, buckets * sweep), kBlockBytes);
    offer.Consider(PlanFor(task, platform, {1, even, 1, false, sweep}));
  }
}

}  // namespace

Offer PlanBucketed(const Problem& problem, const Platform& platform) {
  const ScatterTask task = TaskWithInner(problem, std::nullopt);
  const ScatterStrides& strides = task.axis.strides;
  if (task.axis_part_count != 0 || strides.input != 1 || strides.indices != 1 ||
      strides.updates > 1) {
    return Offer::Decline("the scatter axis is not contiguous");
  }
  if (task.target_length >= kMaxKey - kKeyBias)
    return Offer::Decline("an index is too large to sort");
  Offer offer = Offer::Decline(
      "the axis is too short to split, or needs too many tiles or too much workspace");
  ForEachWindowLength(task, platform, 1, [&](int64_t length) {
    ConsiderSweeps(offer, task, platform, length);
    offer.Consider(PlanFor(task, platform, {1, length, 1, true}));
    return offer.Consider(PlanFor(task, platform, {1, length, 1, false}));
  });
  return offer;
}

}  // namespace ascend_scatter
