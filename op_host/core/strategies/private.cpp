// Cores share one lane's updates, and each reduces its share into a copy of its own. A second
// launch merges the copies.
#include <array>
#include <cmath>
#include <limits>

#include "chip/number_formats.h"
#include "op_host/core/numerics/word_codec.h"
#include "op_host/core/planner/planner.h"
#include "op_host/core/tiles/pipeline.h"
#include "op_host/core/tiles/sorting_updater.h"

namespace ascend_scatter {
namespace {

// As a word: a float32 or an int32.
int32_t IdentityBits(const Problem& problem) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  // In the order of Identity. Adding +0.0 would turn an untouched -0.0 positive.
  constexpr std::array kFloats = {0.0F, -0.0F, 1.0F, -kInfinity, kInfinity};
  constexpr std::array kIntegers = {0, 0, 1, INT32_MIN, INT32_MAX};
  const auto identity = static_cast<size_t>(problem.reduction().identity);
  return problem.is_float() ? chip::BitCast<int32_t>(kFloats.at(identity)) : kIntegers.at(identity);
}

std::optional<TilePlan> PlanCopies(const Problem& problem, const Platform& platform,
                                   int64_t most_copies) {
  std::optional<TileShape> shape = CutTiles(problem, platform, {1, problem.target_length()});
  if (!shape) return std::nullopt;
  shape->updates_per_tile = RoundUp(CeilDiv(problem.update_count(), most_copies), kSortGroup);
  shape->tile_count *= CeilDiv(problem.update_count(), shape->updates_per_tile);
  shape->tile_buffers = 0;
  return PlanChunks(shape, platform, kSortingUpdater);
}

PrivateReduceTiling ReduceTiling(const TileShape& shape) {
  PrivateReduceTiling tiling{};
  tiling.task = shape.problem.task;
  tiling.layouts = shape.Layouts();
  tiling.copies_per_lane = ToUint32(shape.tile_count / shape.problem.lane_count());
  tiling.updates_per_copy = ToUint32(shape.updates_per_tile);
  tiling.identity_bits = IdentityBits(shape.problem);
  tiling.buffers = {SortingUpdaterBuffersFor(shape), shape.LoaderBuffers()};
  return tiling;
}

PrivateMergeTiling MergeTiling(const Problem& problem, uint32_t copies) {
  const int64_t bytes = problem.element_bytes();
  const int64_t length = RoundUp(CeilDiv(problem.target_length(), copies), kBlockBytes / bytes);
  PrivateMergeTiling tiling{};
  tiling.task = problem.task;
  tiling.copies_per_lane = copies;
  tiling.windows_per_lane = ToUint32(CeilDiv(problem.target_length(), length));
  tiling.window_length = ToUint32(length);
  tiling.buffers.halves = HalvesBufferFor(problem, length);
  tiling.buffers.elements = BufferOfBytes(length * bytes);
  if (bytes < kWordBytes) tiling.buffers.words = BufferOfWords(length);
  tiling.buffers.copies = BufferOfWords(length * copies);
  return tiling;
}

double MergeUs(const Problem& problem, const PrivateMergeTiling& tiling, const Platform& platform) {
  const double length = tiling.window_length;
  const double words = length * tiling.copies_per_lane;
  const Transfer window = {1, 1, length * Real(problem.element_bytes())};
  const Transfer copies = {1, Real(tiling.copies_per_lane), words * kWordBytes};
  const double steps = std::ceil(std::log2(tiling.copies_per_lane)) + 1;
  const double merging = ToWordsCycles(problem, length) + steps * TwoInputCycles(words / steps) +
                         ToElementsCycles(problem, length);
  const double cycles = window.LoadCycles() + copies.LoadCycles() + price::kLoadLatency + merging +
                        window.StoreCycles() + price::kStoreLatency;
  const int64_t jobs = problem.lane_count() * tiling.windows_per_lane;
  return LaunchUs(platform, jobs, cycles, Real(jobs) * (copies.GmBytes() + 2 * window.GmBytes()));
}

}  // namespace

Offer PlanPrivate(const Problem& problem, const Platform& platform) {
  if (const auto obstacle = SortingUpdaterObstacle(problem)) return Offer::Decline(*obstacle);
  if (!problem.may_reorder()) return Offer::Decline("overwrites cannot be merged");
  if (problem.task.split_rank != 0 || problem.task.axis.input != 1)
    return Offer::Decline("the scatter axis is not contiguous");
  const int64_t lanes = problem.lane_count();
  const int64_t most_copies = platform.vector_cores / lanes;
  if (most_copies < 2 || problem.update_count() <= kSortGroup) {
    return Offer::Decline("there are no spare cores, or too few updates to share");
  }
  const std::optional<TilePlan> copies = PlanCopies(problem, platform, most_copies);
  if (!copies) return Offer::Decline("the scatter axis is too long for UB");
  const PrivateReduceTiling reduce = ReduceTiling(copies->shape);
  const PrivateMergeTiling merge = MergeTiling(problem, reduce.copies_per_lane);
  if (TotalBytes(merge.buffers) > platform.ub_bytes) return Offer::Decline(kDoesNotFitUb);
  return {Plan{{LaunchOf(reduce, problem.dtype, ToUint32(lanes * reduce.copies_per_lane)),
                LaunchOf(merge, problem.dtype, ToUint32(lanes * merge.windows_per_lane))},
               lanes * reduce.copies_per_lane * problem.target_length() * kWordBytes,
               copies->estimated_us + MergeUs(problem, merge, platform)}};
}

std::string DescribeWork(const PrivateReduceTiling& tiling) {
  return Concat(tiling.copies_per_lane, " copies of each lane, indices in chunks of ",
                tiling.layouts.indices.length);
}

std::string DescribeWork(const PrivateMergeTiling& tiling) {
  return Concat("merges ", tiling.copies_per_lane, " copies in windows of ", tiling.window_length);
}

}  // namespace ascend_scatter
