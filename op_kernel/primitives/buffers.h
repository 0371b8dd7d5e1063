// Allocating the buffers that the host has sized.
#pragma once

#include "../contract/ub.h"
#include "inlining.h"
#include "kernel_operator.h"

namespace ascend_scatter {

using AscendC::LocalTensor;
using Bytes = LocalTensor<uint8_t>;
using Words = LocalTensor<int32_t>;

SCATTER_INLINE uint32_t WordsIn(UbBuffer buffer) { return buffer.blocks * kBlockWords; }

// Buffers lie in UB in the order in which they are allocated. `size` is not 0.
static SCATTER_NOINLINE Bytes AllocateBytes(UbBuffer size) {
  AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
  GetTPipePtr()->InitBuffer(buffer, size.blocks * kBlockBytes);
  return buffer.Get<uint8_t>();
}

template <typename T>
SCATTER_INLINE LocalTensor<T> Allocate(UbBuffer size) {
  if (size.blocks == 0) return LocalTensor<T>();
  return AllocateBytes(size).ReinterpretCast<T>();
}

class DoubleBuffer {
 public:
  SCATTER_INLINE explicit DoubleBuffer(UbDoubleBuffer size)
      : front_(Allocate<uint8_t>(size.first)),
        back_(size.second.blocks == 0 ? front_ : AllocateBytes(size.second)) {}

  SCATTER_INLINE const Bytes& front() const { return front_; }
  SCATTER_INLINE const Bytes& back() const { return back_; }

  SCATTER_INLINE void Swap() {
    const Bytes old_front = front_;
    front_ = back_;
    back_ = old_front;
  }

 private:
  Bytes front_;
  Bytes back_;
};

}  // namespace ascend_scatter
