// Whether results saturate is set by control bits that TPipe leaves as it finds them.
#pragma once

#include "inlining.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// For its lifetime, integer arithmetic wraps, and a cast to half or bfloat16 keeps NaN and
// infinity. A cast to a smaller integer saturates, which the range check of int64 indices relies
// on. SetSaturationFlag does the same, but only CANN 9.1 and later have it.
class ArithmeticMode {
 public:
  SCATTER_INLINE ArithmeticMode() : found_(static_cast<uint64_t>(get_ctrl())) {
    constexpr uint64_t kFloatsKeepSpecials = uint64_t{1} << 48U;
    constexpr uint64_t kIntegersSaturate = uint64_t{1} << 53U;
    constexpr uint64_t kIntegerCastsTruncate = uint64_t{1} << 59U;
    set_ctrl((found_ | kFloatsKeepSpecials) & ~(kIntegersSaturate | kIntegerCastsTruncate));
  }
  SCATTER_INLINE ~ArithmeticMode() { set_ctrl(found_); }

 private:
  uint64_t found_;
};

}  // namespace ascend_scatter
