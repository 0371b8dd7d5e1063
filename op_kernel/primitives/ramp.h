// Filling UB with regular sequences of words. A ramp is 0, step, 2 * step, and so on.
#pragma once

#include "buffers.h"
#include "integers.h"
#include "kernel_operator.h"
#include "sync.h"

namespace ascend_scatter {

// Continues the first block up to `count` words, each block `block_step` above the one before.
// Doubling takes a few instructions, where CreateVecIndex takes one for every 64 words.
SCATTER_INLINE void ExtendFirstBlock(const Words& words, uint32_t count, uint32_t block_step) {
  Order<HardEvent::S_V>();
  for (uint32_t done = kBlockWords; done < count; done *= 2) {
    AscendC::Adds(words[done], words, Signed(done / kBlockWords * block_step),
                  Signed(Smaller(done, count - done)));
    VectorBarrier();
  }
}

static SCATTER_NOINLINE void FillRamp(const Words& words, uint32_t count, uint32_t step) {
  for (uint32_t i = 0; i < kBlockWords; ++i) words.SetValue(i, Signed(i * step));
  ExtendFirstBlock(words, count, kBlockWords * step);
}

}  // namespace ascend_scatter
