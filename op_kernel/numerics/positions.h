// Finding the position of a maximum or minimum. Of equal values the first one wins, and NaN wins
// against every number.
#pragma once

#include <type_traits>

#include "../primitives/operands.h"
#include "../primitives/transfer.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// It is after every position.
constexpr int32_t kNoPosition = INT32_MAX;

// From the address of an element to that of its position.
struct PositionMap {
  GM_ADDR elements;
  GM_ADDR positions;
  uint32_t scale;

  template <typename T>
  static SCATTER_INLINE PositionMap Of(const Operands& operands) {
    return {operands.input, operands.positions, kWordBytes / uint32_t{sizeof(T)}};
  }

  SCATTER_INLINE GM_ADDR At(GM_ADDR element) const {
    return positions + (element - elements) * scale;
  }

  SCATTER_INLINE Bursts Scaled(const Bursts& bursts) const {
    return {bursts.count, bursts.bytes * scale, bursts.gm_pitch * scale, bursts.ub_pitch * scale};
  }
};

// The two steps of choosing by who has won. As floats, -0.0 equals 0.0, and NaN equals nothing.
template <typename Word>
struct Winners {
  const Words& values;
  const Bytes& mask;
  uint32_t count;

  SCATTER_INLINE void MarkEqualTo(const Words& best) const {
    Mark(mask, values.ReinterpretCast<Word>(), AscendC::CMPMODE::EQ, best.ReinterpretCast<Word>(),
         count);
  }

  // `result` may be `if_lost`, but not `if_won`.
  SCATTER_INLINE void Pick(const Words& result, const Words& if_won, const Words& if_lost) const {
    Choose(result, mask, if_won, if_lost, count);
    if constexpr (!std::is_integral<Word>::value) {
      MarkEqualTo(values);
      Choose(result, mask, result, if_won, count);
    }
  }
};

}  // namespace ascend_scatter
