#include "op_host/core/strategies/flatten_coordinates.h"

#include <algorithm>

#include "op_host/core/primitives/indices.h"
#include "op_host/core/primitives/ramp.h"
#include "op_host/core/primitives/transfer.h"

namespace ascend_scatter {
namespace {

constexpr int64_t kLeastTuplesPerChunk = 64;
constexpr int64_t kMostTuplesPerChunk = 1024;

FlattenBuffers BuffersFor(const FlattenTiling& tiling, int64_t tuples) {
  const UbBuffer word_per_tuple = BufferOfWords(tuples);
  FlattenBuffers buffers{};
  buffers.tuples = Doubled(BufferOfBytes(tuples * tiling.depth * tiling.index_bytes));
  buffers.rows = Doubled(word_per_tuple);
  if (tiling.index_bytes != kWordBytes) buffers.int32_tuples = BufferOfWords(tuples * tiling.depth);
  buffers.tuple_offsets = buffers.coordinate = buffers.clamped = buffers.bad = word_per_tuple;
  return buffers;
}

double EstimateUs(const FlattenTiling& tiling, int64_t chunks, const Platform& platform) {
  const double count = tiling.tuples_per_chunk;
  const Transfer tuples = {1, 1, count * tiling.depth * tiling.index_bytes};
  const Transfer rows = {1, 1, count * kWordBytes};
  const double noting_bad = 3 * TwoInputCycles(count) + ClampCycles(count);
  const double coordinate = GatherCycles(count) + (tiling.wraps ? WrapCycles(count) : 0) +
                            OneInputCycles(count) + ClampCycles(count) + TwoInputCycles(count) +
                            noting_bad;
  const double chunk = AsInt32Cycles(tiling.index_bytes, count * tiling.depth) +
                       3 * OneInputCycles(count) + tiling.depth * coordinate +
                       TwoInputCycles(count);
  const double cycles = RampCycles(count) + tuples.LoadCycles() + price::kLoadLatency +
                        Rounds(chunks, platform) * chunk + rows.StoreCycles() +
                        price::kStoreLatency;
  return LaunchUs(platform, chunks, cycles, Real(chunks) * (tuples.GmBytes() + rows.GmBytes()));
}

}  // namespace

Plan PlanFlatten(const Coordinates& tuples, const Platform& platform) {
  FlattenTiling tiling{};
  tiling.tuple_count = tuples.tuple_count;
  tiling.index_bytes = tuples.index_bytes;
  tiling.depth = static_cast<uint32_t>(tuples.extents.size());
  std::transform(tuples.extents.begin(), tuples.extents.end(), tiling.extents,
                 CheckedCast<int32_t>);
  tiling.wraps = tuples.wraps;

  const int64_t fitting =
      platform.ub_bytes / TotalBytes(BuffersFor(tiling, kBlockWords)) * kBlockWords;
  const int64_t wanted = std::clamp(CeilDiv(tuples.tuple_count, platform.vector_cores),
                                    kLeastTuplesPerChunk, kMostTuplesPerChunk);
  tiling.tuples_per_chunk = ToUint32(std::min(RoundUp(wanted, kBlockWords), fitting));
  tiling.buffers = BuffersFor(tiling, tiling.tuples_per_chunk);
  const int64_t chunks = CeilDiv(tuples.tuple_count, tiling.tuples_per_chunk);
  return {{LaunchOf(tiling, DType::kInt32, CoresFor(chunks, platform))},
          0,
          EstimateUs(tiling, chunks, platform),
          0,
          "flatten_coordinates"};
}

std::string DescribeWork(const FlattenTiling& tiling) {
  return Concat("flattens ", tiling.tuple_count, " tuples in chunks of ", tiling.tuples_per_chunk);
}

}  // namespace ascend_scatter
