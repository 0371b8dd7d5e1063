// Sort keys that spread rows evenly over the buckets, whatever their stride. A bucket is one range
// of keys.
//
// A key is the row times an odd number, modulo 2^k. That number is 2^k over the golden ratio, whose
// multiples fill the gaps between the earlier ones. Its inverse gives the row back.
//
// An example with 2^k = 32 and two buckets. The multiplier is 19, and its inverse is 27.
//
//   row                     0  2  4  6  8 10 12 14
//   key = row * 19 % 32     0  6 12 18 24 30  4 10
//   bucket                  0  0  0  1  1  1  0  0       By remainders, all would be in bucket 0.
#pragma once

#include "../contract/rows.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// 2^32 over the golden ratio.
constexpr uint32_t kGoldenRatio = 0x9E3779B9;

class RowKeys {
 public:
  static SCATTER_INLINE uint32_t PerBucket(uint32_t buckets) {
    return static_cast<uint32_t>(PieceCount(int64_t{1} << kRowKeyBits, buckets));
  }

  SCATTER_INLINE void FromSlots(const Words& keys, const Words& rows, uint32_t count) const {
    Scale(keys, rows, kMultiplier << kUnusedBits, count);
    ShiftDown(keys, keys, kUnusedBits, count);
    Offset(keys, keys, kFirstKey, count);
  }

  // In place. Padding of -1 becomes a negative row. Overwrites `scratch`.
  SCATTER_INLINE void ToRows(const Words& keys, const Words& scratch, uint32_t count) const {
    // Every key is below -2. So this is odd only for padding, and then becomes a sign bit.
    AscendC::Maxs(scratch, keys, -2, Signed(count));
    VectorBarrier();
    AscendC::Muls(scratch, scratch, int32_t{INT32_MIN}, Signed(count));
    Offset(keys, keys, -kFirstKey, count);
    Scale(keys, keys, kInverse << kUnusedBits, count);
    ShiftDown(keys, keys, kUnusedBits, count);
    AddWords(keys, keys, scratch, count);
  }

 private:
  static constexpr uint32_t kUnusedBits = 32 - kRowKeyBits;
  static constexpr uint32_t kMultiplier = kGoldenRatio >> kUnusedBits | 1U;
  static constexpr uint32_t kInverse = 0x24AB408F;
  static_assert(kMultiplier * kInverse << kUnusedBits == 1U << kUnusedBits);
};

}  // namespace ascend_scatter
