// Vector steps on the values of records. A value is one word, or a pair of them. The high word is
// the upper half of an int64, the number of updates in a total that needs a count, or the position
// of a maximum or minimum.
#pragma once

#include "../numerics/element.h"
#include "../numerics/positions.h"
#include "../numerics/reductions.h"
#include "../numerics/word_codec.h"
#include "../primitives/pairs.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// Where values are single words, `high` is never read or written.
using Values = Pairs;

// Which of two operands holds the earlier updates.
enum class Earlier : uint8_t { kFirst, kSecond };

template <typename T>
class ValueSteps {
 public:
  static constexpr bool kIsInt64 = sizeof(T) == kPairBytes;

  SCATTER_INLINE explicit ValueSteps(Reduction reduction, bool finds_positions = false)
      : reduction_(reduction), positioned_(finds_positions && Picks(reduction)) {}

  // An integer total with a count would need three words, so the host never asks for one.
  SCATTER_INLINE bool counted() const { return !Element<T>::kIsInteger && NeedsCount(reduction_); }
  // So would an int64 with a position.
  SCATTER_INLINE bool positioned() const { return !kIsInt64 && positioned_; }
  SCATTER_INLINE bool paired() const { return kIsInt64 || counted() || positioned(); }
  SCATTER_INLINE bool combines() const { return Combines(reduction_); }

  SCATTER_INLINE void Gather(const Values& result, const Values& source, const Words& byte_offsets,
                             uint32_t base_bytes, uint32_t count) const {
    if (paired())
      AscendC::Gather(result.high, source.high, AsUnsigned(byte_offsets), base_bytes, count);
    GatherWords(result.low, source.low, byte_offsets, base_bytes, count);
  }

  SCATTER_INLINE void Replace(const Values& values, const Bytes& mask, const Values& replacements,
                              uint32_t count) const {
    ReplaceMarked(values.low, mask, replacements.low, count);
    if (paired()) ReplaceMarked(values.high, mask, replacements.high, count);
  }

  // `result` may be `b`, but not `a`. Only int64 and positions use the scratch.
  SCATTER_INLINE void Combine(const Values& result, const Values& a, const Values& b,
                              const Scratch& scratch, uint32_t count,
                              Earlier earlier = Earlier::kFirst) const {
    if constexpr (kIsInt64) {
      CombinePairs(reduction_, result, a, b, scratch, count);
    } else if (positioned()) {
      const bool in_order = earlier == Earlier::kFirst;
      PickWithPositions(result, in_order ? a : b, in_order ? b : a, scratch, count);
    } else {
      if (counted()) AscendC::Add(result.high, a.high, b.high, Signed(count));
      WordCodec<T>::Combine(reduction_, result.low, a.low, b.low, count);
    }
  }

  // With a count of 0, or with no position.
  SCATTER_INLINE void FillWithIdentity(const Values& values, uint32_t count) const {
    WithReducer(reduction_, *this, values, count);
  }

  template <typename Reducer>
  SCATTER_INLINE void Visit(Reducer /*reducer*/, const Values& values, uint32_t count) const {
    constexpr int64_t kBits = kIdentityBits<Reducer::kIdentity>;
    constexpr int32_t kHigh = kIsInt64 ? static_cast<int32_t>(kBits >> 32) : 0;
    if (paired())
      AscendC::Duplicate(values.high, positioned() ? kNoPosition : kHigh, Signed(count));
    Fill(values.low, static_cast<int32_t>(kBits), count);
  }

 private:
  // The earlier value has the smaller position, unless it is the identity.
  SCATTER_NOINLINE void PickWithPositions(const Values& result, const Values& earlier,
                                          const Values& later, const Scratch& scratch,
                                          uint32_t count) const {
    const Words& best = scratch.first;
    const Winners<typename WordCodec<T>::Word> winners = {earlier.low, scratch.mask, count};
    AscendC::Min(scratch.second, earlier.high, later.high, Signed(count));
    WordCodec<T>::Combine(reduction_, best, earlier.low, later.low, count);
    winners.MarkEqualTo(best);
    winners.Pick(result.high, scratch.second, later.high);
    Offset(result.low, best, 0, count);
  }

  // Of an int64, an int32 or a float. Adding +0.0 would turn a sum of -0.0 positive.
  static constexpr int64_t kZero = Element<T>::kIsInteger ? 0 : 0x80000000;
  static constexpr int64_t kOne = Element<T>::kIsInteger ? 1 : 0x3F800000;
  static constexpr int64_t kLowest = kIsInt64                 ? INT64_MIN
                                     : Element<T>::kIsInteger ? INT32_MIN
                                                              : 0xFF800000LL;
  static constexpr int64_t kHighest = kIsInt64                 ? INT64_MAX
                                      : Element<T>::kIsInteger ? INT32_MAX
                                                               : 0x7F800000;
  template <Identity kIdentity>
  static constexpr int64_t kIdentityBits = kIdentity == Identity::kOne       ? kOne
                                           : kIdentity == Identity::kLowest  ? kLowest
                                           : kIdentity == Identity::kHighest ? kHighest
                                                                             : kZero;

  Reduction reduction_;
  bool positioned_;
};

}  // namespace ascend_scatter
