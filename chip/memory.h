// The sizes of a vector core's memory, the same on every Atlas A2 and A3.
#pragma once

#include <cstdint>

namespace chip {

// UB holds 196608 bytes, and CANN's own query reports 196352. A kernel can use less, because the
// AscendC library takes the top 8 KiB as scratch.
inline constexpr uint32_t kUsableUbBytes = 188416;
// The unit of addresses in UB.
inline constexpr uint32_t kBlockBytes = 32;
// A vector instruction works through its operands in repeats of this size.
inline constexpr uint32_t kRepeatBytes = 256;

}  // namespace chip
