// Dealing the stripes of a group of lanes to buckets.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "op_host/core/planner/strategy.h"
#include "op_kernel/contract/buckets.h"

namespace ascend_scatter {

inline constexpr uint8_t kMostKeyBits = 30;

inline uint8_t BitsToCount(int64_t count) {
  uint8_t bits = 0;
  while ((int64_t{1} << bits) < count) ++bits;
  return bits;
}

inline int64_t StripeCount(const Buckets& buckets, int64_t target_length) {
  if (buckets.hashed) return int64_t{1} << (buckets.key_bits - buckets.stripe_bits);
  return CeilDiv(target_length * buckets.axis_pitch, int64_t{1} << buckets.stripe_bits);
}

inline int64_t TilesPerBucket(const BucketTiles& tiles, int64_t target_length) {
  return CeilDiv(CeilDiv(StripeCount(tiles.buckets, target_length), tiles.buckets.count),
                 tiles.stripes_per_tile);
}

// The count is odd. Indices whose stride shares a factor with it reach only some buckets, unless a
// stripe holds many indices. So it is otherwise a prime, or 1.
inline int64_t BucketsAtMost(const Buckets& stripes, int64_t count) {
  constexpr int64_t kManyIndices = 32;
  const bool has_many = int64_t{1} << stripes.stripe_bits >= kManyIndices * stripes.axis_pitch;
  const auto is_prime = [](int64_t odd) {
    for (int64_t factor = 3; factor * factor <= odd; factor += 2) {
      if (odd % factor == 0) return false;
    }
    return true;
  };
  count -= 1 - count % 2;
  while (!has_many && !is_prime(count)) count -= 2;
  return count;
}

// `buckets` with a count of at most `count`. Each has at least one stripe. Nothing if their
// keys would be too large to sort.
inline std::optional<Buckets> WithCount(Buckets buckets, int64_t target_length, int64_t count) {
  count = BucketsAtMost(buckets, std::min(count, StripeCount(buckets, target_length)));
  if (count > UINT16_MAX) return std::nullopt;
  // The kernel puts bucket j at j * floor(2^k / count), which is less than `count` below where its
  // stripes start. So each bucket needs that many unused keys.
  const int bits =
      BitsToCount(StripeCount(buckets, target_length) + count * (count + 2)) + buckets.stripe_bits;
  if (bits > kMostKeyBits) return std::nullopt;
  buckets.count = static_cast<uint16_t>(count);
  buckets.key_bits = static_cast<uint8_t>(bits);
  return buckets;
}

// For whole rows.
inline Buckets HashedBuckets(int64_t count, uint8_t key_bits, uint8_t stripe_bits) {
  Buckets buckets{};
  buckets.count = CheckedCast<uint16_t>(count);
  buckets.lanes = buckets.axis_pitch = 1;
  buckets.stripe_bits = stripe_bits;
  buckets.key_bits = key_bits;
  buckets.hashed = true;
  return buckets;
}

// Counts from about `least` to `most`, when each bucket is `jobs_per_bucket` jobs.
inline std::vector<int64_t> BucketCounts(const Problem& problem, const Buckets& stripes,
                                         int64_t least, int64_t most, int64_t jobs_per_bucket) {
  std::vector<int64_t> counts = PieceCounts(problem, least, most, jobs_per_bucket);
  for (int64_t& count : counts) count = BucketsAtMost(stripes, count);
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  return counts;
}

inline double KeysCycles(const Costs& costs, const Buckets& buckets, double count) {
  const double within_stripes =
      buckets.stripe_bits == 0 ? 0 : 3 * costs.OneInput(count) + costs.TwoInputs(count);
  return 2 * costs.OneInput(count) + within_stripes;
}

}  // namespace ascend_scatter
