#include "op_host/core/buckets/bucket_tiles.h"

#include <algorithm>

#include "op_host/core/buckets/bucket_keys.h"

namespace ascend_scatter {
namespace {

// DMA is quicker with long stripes. But a frequent stripe leaves this many records in every chunk,
// and they all go to one core.
constexpr int64_t kLongStripeBytes = 256;
constexpr int64_t kShortStripeBytes = 64;
constexpr int64_t kMostStripeSlots = 128;
// With fewer, some cores would get many more than others.
constexpr int64_t kLeastStripesPerCore = 8;

Buckets Stripes(int64_t lanes, int64_t axis_pitch, int64_t stripe_slots, bool contiguous) {
  return {1,
          CheckedCast<uint8_t>(lanes),
          CheckedCast<uint8_t>(axis_pitch),
          BitsToCount(stripe_slots),
          0,
          contiguous};
}

}  // namespace

std::vector<Buckets> StripeChoices(const Problem& problem, const Platform& platform) {
  const ScatterDim inner = problem.inner();
  const int64_t bytes = problem.element_bytes();
  const int64_t block = kBlockBytes / bytes;
  const int64_t longest = std::min(kLongStripeBytes / bytes, kMostStripeSlots);
  const auto contiguous = [&](int64_t lanes) {
    const int64_t share =
        std::min(problem.target_length() * lanes,
                 problem.target_length() * problem.lane_count() / platform.vector_cores);
    int64_t slots = longest;
    while (slots > block && share < slots * kLeastStripesPerCore) slots /= 2;
    return Stripes(lanes, lanes, slots, true);
  };
  if (problem.task.axis.input == 1) return {contiguous(1)};
  if (inner.strides.input != 1) return {Stripes(1, block, block, false)};
  std::vector<Buckets> choices;
  if (problem.task.axis.input == inner.extent && inner.extent <= longest)
    choices.push_back(contiguous(inner.extent));
  // Of groups of about equal size.
  const auto lanes_for = [&](int64_t most) {
    return std::min(RoundUp(CeilDiv(inner.extent, CeilDiv(inner.extent, most)), block),
                    inner.extent);
  };
  // The last group takes as long as the others, however few lanes it has.
  const int64_t widest = lanes_for(longest);
  const int64_t narrower = lanes_for(longest - block);
  const bool wastes_less = RoundUp(inner.extent, narrower) < RoundUp(inner.extent, widest);
  for (const int64_t lanes :
       {lanes_for(kShortStripeBytes / bytes), wastes_less ? narrower : widest, widest}) {
    const int64_t slots = std::max(int64_t{1} << BitsToCount(lanes), block);
    if (choices.empty() || choices.back().lanes != lanes)
      choices.push_back(Stripes(lanes, slots, slots, false));
  }
  return choices;
}

// The last launch reads the workspace, where keys are int32 and need no wrapping.
TileShape BucketTileShape(Problem problem, const Buckets& buckets, int64_t stripes,
                          int64_t chunk_slots, int64_t value_bytes) {
  problem.task.index_bytes = kWordBytes;
  problem.task.wraps = problem.task.traps = problem.task.scalar_updates = false;
  const int64_t bytes = problem.element_bytes();
  const int64_t stripe_slots = int64_t{1} << buckets.stripe_bits;
  const int64_t stripe_length = buckets.contiguous ? stripe_slots : buckets.lanes;
  const bool aligned =
      (buckets.contiguous ? problem.target_length() * buckets.lanes : problem.task.axis.input) *
              bytes % kBlockBytes ==
          0 ||
      (buckets.contiguous && problem.lane_count() == buckets.lanes);
  const int64_t slots = stripes * stripe_slots;
  const UbLayout one_lane = {0, true, true, true, false};
  TileShape shape = {problem,
                     1,
                     stripes * stripe_length,
                     0,
                     1,
                     {one_lane,
                      slots,
                      BufferOfBytes(slots * bytes),
                      {1, Real(stripes), Real(stripes * stripe_length * bytes), aligned}}};
  shape.chunk_length = chunk_slots;
  shape.from_workspace = true;
  shape.indices = {one_lane, chunk_slots, BufferOfWords(chunk_slots), {}};
  shape.updates = {
      one_lane, chunk_slots * value_bytes / bytes, BufferOfBytes(chunk_slots * value_bytes), {}};
  return shape;
}

}  // namespace ascend_scatter
