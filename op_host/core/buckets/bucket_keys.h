// Dealing the stripes of a group of lanes to buckets.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "op_host/core/primitives/word_ops.h"
#include "op_kernel/contract/buckets.h"

namespace ascend_scatter {

inline uint8_t BitsToCount(int64_t count) {
  uint8_t bits = 0;
  while ((int64_t{1} << bits) < count) ++bits;
  return bits;
}

inline int64_t StripeCount(const Buckets& buckets, int64_t target_length) {
  return CeilDiv(target_length * buckets.axis_pitch, int64_t{1} << buckets.stripe_bits);
}

inline int64_t TilesPerBucket(const BucketTiles& tiles, int64_t target_length) {
  return CeilDiv(CeilDiv(StripeCount(tiles.buckets, target_length), tiles.buckets.count),
                 tiles.stripes_per_tile);
}

// `buckets` with an odd `count`. Nothing if their keys would be too large to sort.
inline std::optional<Buckets> WithCount(Buckets buckets, int64_t target_length, int64_t count) {
  constexpr int kMostKeyBits = 30;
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

// The smallest odd count from `least` that leaves few cores idle in the last round, when each
// bucket is `jobs_per_bucket` jobs. A bucket has at least one stripe.
inline std::optional<Buckets> DealStripes(const Buckets& stripes, int64_t target_length,
                                          const Platform& platform, int64_t least,
                                          int64_t jobs_per_bucket) {
  const int64_t most = std::min(FillRounds(least + 1 - least % 2, jobs_per_bucket, platform),
                                StripeCount(stripes, target_length));
  return WithCount(stripes, target_length, most - 1 + most % 2);
}

inline double KeysCycles(const Buckets& buckets, double count) {
  const double within_stripes =
      buckets.stripe_bits == 0 ? 0 : 3 * OneInputCycles(count) + TwoInputCycles(count);
  return 2 * OneInputCycles(count) + within_stripes;
}

}  // namespace ascend_scatter
