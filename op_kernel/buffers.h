// Allocating UB, and filling it with sequences.
#pragma once

#include "contract/tiling.h"
#include "kernel_operator.h"
#include "sync.h"

namespace ascend_scatter {

using AscendC::LocalTensor;
using Bytes = LocalTensor<uint8_t>;
using Words = LocalTensor<int32_t>;

constexpr uint32_t kWordBytes = sizeof(int32_t);
constexpr uint32_t kBlockWords = kBlockBytes / kWordBytes;

template <typename Integer>
__aicore__ inline Integer Smaller(Integer a, Integer b) {
  return a < b ? a : b;
}

__aicore__ inline uint32_t RoundUpTo(uint32_t value, uint32_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// The length of the piece that starts at `start` when `total` is cut into pieces of `length`.
__aicore__ inline uint32_t PieceLength(int64_t total, int64_t start, uint32_t length) {
  return static_cast<uint32_t>(Smaller<int64_t>(length, total - start));
}

// Vector calls take their count as int32.
__aicore__ inline int32_t Signed(uint32_t count) { return static_cast<int32_t>(count); }

template <typename T>
__aicore__ inline LocalTensor<T> Allocate(uint32_t bytes) {
  if (bytes == 0) return LocalTensor<T>();
  AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
  GetTPipePtr()->InitBuffer(buffer, bytes);
  return buffer.template Get<T>();
}

// DMA fills or empties one buffer while the other is worked on.
class DoubleBuffer {
 public:
  __aicore__ inline explicit DoubleBuffer(uint32_t bytes, uint32_t buffers = 2)
      : front_(Allocate<uint8_t>(bytes)), back_(buffers == 2 ? Allocate<uint8_t>(bytes) : front_) {}

  __aicore__ inline const Bytes& front() const { return front_; }
  __aicore__ inline const Bytes& back() const { return back_; }

  __aicore__ inline void Swap() {
    const Bytes old_front = front_;
    front_ = back_;
    back_ = old_front;
  }

 private:
  Bytes front_;
  Bytes back_;
};

// Continues the first block up to `count` words, each block `block_step` above the one before.
// Doubling takes a few instructions, where CreateVecIndex takes one for every 64 words.
__aicore__ inline void ExtendFirstBlock(const Words& words, uint32_t count, uint32_t block_step) {
  Order<HardEvent::S_V>();
  for (uint32_t done = kBlockWords; done < count; done *= 2) {
    AscendC::Adds(words[done], words, Signed(done / kBlockWords * block_step),
                  Signed(Smaller(done, count - done)));
    VectorBarrier();
  }
}

// 0, step, 2 * step, ...
__aicore__ inline void FillRamp(const Words& words, uint32_t count, uint32_t step) {
  for (uint32_t i = 0; i < kBlockWords; ++i) words.SetValue(i, Signed(i * step));
  ExtendFirstBlock(words, count, kBlockWords * step);
}

}  // namespace ascend_scatter
