#include "op_host/core/coordinates.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "op_host/core/integers.h"

namespace ascend_scatter {
namespace {

constexpr int64_t kBlockTuples = kBlockBytes / sizeof(int32_t);
constexpr int64_t kLeastChunkTuples = 64;
constexpr int64_t kMostChunkTuples = 1024;
constexpr int64_t kWordBuffers = 6;

}  // namespace

IndexLimits CoordinateLimits(const Call& call, const CheckedCall& checked) {
  return {0,
          {call.input.shape.begin(), call.input.shape.begin() + call.indices.shape.back()},
          checked.wraps};
}

std::optional<FlattenPlan> PlanFlatten(const Call& call, const CheckedCall& checked,
                                       const Platform& platform) {
  if (IsEmpty(call.indices)) return std::nullopt;
  const Extents& shape = call.indices.shape;
  const Extents sizes = CoordinateLimits(call, checked).sizes;
  FlattenTiling tiling{};
  tiling.tuple_count =
      std::accumulate(shape.begin(), shape.end() - 1, int64_t{1}, std::multiplies<>());
  tiling.index_bytes = checked.index_bytes;
  tiling.wraps = checked.wraps;
  tiling.depth = static_cast<uint32_t>(sizes.size());
  std::transform(sizes.begin(), sizes.end(), tiling.extents,
                 [](int64_t size) { return static_cast<int32_t>(size); });

  const int64_t narrowed = tiling.index_bytes == sizeof(int32_t) ? 0 : 4 * int64_t{tiling.depth};
  const int64_t tuple_bytes = int64_t{tiling.depth} * tiling.index_bytes;
  const int64_t fitting = platform.ub_bytes / (2 * tuple_bytes + narrowed + 4 * kWordBuffers);
  const int64_t wanted = std::clamp(CeilDiv(tiling.tuple_count, platform.vector_cores),
                                    kLeastChunkTuples, kMostChunkTuples);
  const int64_t tuples =
      std::min(RoundUp(wanted, kBlockTuples), fitting / kBlockTuples * kBlockTuples);
  tiling.chunk_tuples = Narrow(tuples);
  tiling.chunk_bytes = Narrow(tuples * tuple_bytes);
  tiling.narrowed_bytes = Narrow(tuples * narrowed);
  tiling.word_bytes = Narrow(tuples * 4);
  return FlattenPlan{tiling, CoresFor(CeilDiv(tiling.tuple_count, tuples), platform)};
}

}  // namespace ascend_scatter
