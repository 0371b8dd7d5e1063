// Sort keys under which the stripes of each bucket follow each other, in order.
//
// The vector unit cannot divide integers. But an odd count B has an inverse modulo 2^k, and
// multiplying stripe q * B + r by it gives q + r / B. So each remainder r gets one range of
// numbers, and these ranges start at j * 2^k / B, rounded up, for j from 0. Bucket j is that range.
//
// An example with B = 3 and 2^k = 16. The inverse is 11, and the ranges start at 0, 6 and 11.
//
//   stripe                       0  1  2  3  4  5  6  7  8
//   number = stripe * 11 % 16    0 11  6  1 12  7  2 13  8
//
//   numbers after the sort       0  1  2 |  6  7  8 | 11 12 13
//   their stripes                0  3  6 |  2  5  8 |  1  4  7
//   bucket                          0    |     1    |     2
//
// A key is the number of its stripe, followed by the target's slot within that stripe.
//
// Stripes that are all a multiple of B apart fall into one bucket. Rows need not lie at equal
// distances in a bucket, so they are hashed instead. Their multiplier is 2^k over the golden ratio,
// whose multiples fill the gaps between the earlier ones. With 2^k = 32 it is 19, and two buckets
// share the even stripes equally:
//
//   stripe                       0  2  4  6  8 10 12 14 16 18
//   number = stripe * 19 % 32    0  6 12 18 24 30  4 10 16 22
//   bucket                       0  0  0  1  1  1  0  0  1  1
#pragma once

#include "../contract/buckets.h"
#include "../primitives/layout.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// 2^32 over the golden ratio.
constexpr uint32_t kGoldenRatio = 0x9E3779B9;

// Modulo 2^32. An odd number is its own inverse in the low 3 bits, and each of Newton's steps
// doubles those.
SCATTER_INLINE uint32_t InverseOf(uint32_t odd) {
  uint32_t inverse = odd;
  for (uint32_t bits = 3; bits < 32; bits *= 2) inverse *= 2 - odd * inverse;
  return inverse;
}

class BucketKeys {
 public:
  SCATTER_INLINE explicit BucketKeys(const Buckets& buckets)
      : buckets_(buckets), numbers_(int64_t{1} << (buckets.key_bits - buckets.stripe_bits)) {
    // A hash may give any key, so none is unused, and all the ranges must have the same length.
    if (buckets.hashed) numbers_ = PieceCount(numbers_, buckets.count) * buckets.count;
  }

  // How a target's slot follows from its index and its lane.
  SCATTER_INLINE UbLayout TargetLayout() const { return LanesSideBySide(buckets_.axis_pitch); }

  // The bits of a target's slot within its stripe stay as they are. Overwrites `slots`.
  SCATTER_INLINE void FromSlots(const Words& keys, const Words& slots, uint32_t count) const {
    const uint32_t multiplier = Multiplier();
    const uint32_t unused_bits = 32U - buckets_.key_bits;
    AscendC::Muls(keys, slots, Signed(multiplier << unused_bits), Signed(count));
    VectorBarrier();
    if (buckets_.stripe_bits != 0) {
      ShiftUp(slots, slots, 32U - buckets_.stripe_bits, count);
      ShiftDown(slots, slots, 32U - buckets_.stripe_bits, count);
      Scale(slots, slots, (1 - multiplier) << unused_bits, count);
      AddWords(keys, keys, slots, count);
    }
    ShiftDown(keys, keys, unused_bits, count);
    Offset(keys, keys, kFirstKey, count);
  }

  SCATTER_INLINE uint32_t Multiplier() const {
    if (!buckets_.hashed) return InverseOf(buckets_.count);
    return kGoldenRatio >> (32U - buckets_.key_bits + buckets_.stripe_bits) | 1U;
  }

  // The host leaves so many keys unused that multiples of this also separate the buckets.
  SCATTER_INLINE uint32_t KeysPerBucket() const {
    return static_cast<uint32_t>(numbers_ / buckets_.count) << buckets_.stripe_bits;
  }

  // Only without a hash.
  SCATTER_INLINE int64_t FirstStripe(int64_t bucket) const {
    return FirstNumber(bucket) * buckets_.count - bucket * numbers_;
  }

  // The first key of the stripe at `place` in the bucket.
  SCATTER_INLINE int32_t KeyAt(int64_t bucket, int64_t place) const {
    return kFirstKey + static_cast<int32_t>((FirstNumber(bucket) + place) << buckets_.stripe_bits);
  }

 private:
  SCATTER_INLINE int64_t FirstNumber(int64_t bucket) const {
    return PieceCount(bucket * numbers_, buckets_.count);
  }

  const Buckets& buckets_;
  int64_t numbers_;  // 2^k, or a little more.
};

}  // namespace ascend_scatter
