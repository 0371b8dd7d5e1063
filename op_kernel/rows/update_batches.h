// Brings batches of updates into a double buffer.
#pragma once

#include "../contract/rows.h"
#include "../numerics/element.h"
#include "../primitives/operands.h"
#include "../primitives/sync.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"
#include "row_array.h"

namespace ascend_scatter {

template <typename T>
class UpdateBatches {
 public:
  SCATTER_INLINE UpdateBatches(const RowBatchLayout& layout, UbDoubleBuffer buffers)
      : layout_(layout), buffers_(buffers) {}

  // If all updates have one value, the back buffer holds it for the whole launch. It is a scalar,
  // or the only element of a tensor with zero strides.
  SCATTER_INLINE void SetUp(const ScatterTask& task, GM_ADDR updates) const {
    using Bits = typename Element<T>::Bits;
    if (!layout_.uniform_updates) return;
    const LocalTensor<Bits> elements = buffers_.back().ReinterpretCast<Bits>();
    auto bits = static_cast<Bits>(ScalarBits<T>(task));
    if (!task.scalar_updates) {
      Load(buffers_.back(), updates, sizeof(T));
      Order<HardEvent::MTE2_S>();
      bits = elements.GetValue(0);
    }
    for (uint32_t i = 0; i < kBlockBytes / sizeof(T); ++i) elements.SetValue(i, bits);
    ExtendFirstBlock(buffers_.back().ReinterpretCast<int32_t>(), BatchWords(), 0);
    Order<HardEvent::V_MTE3>();
  }

  // The caller waits for the loads, and must not change the batch.
  SCATTER_INLINE const Bytes& Fetch(const RowArray& updates, const RowNumbers& positions,
                                    bool consecutive) {
    if (layout_.uniform_updates) return buffers_.back();
    buffers_.Swap();
    if (consecutive) {
      LoadConsecutiveRows(buffers_.front(), updates, positions);
    } else {
      LoadRows(buffers_.front(), updates, positions);
    }
    return buffers_.front();
  }

  // The batch that was fetched last, in a buffer that the caller may change.
  SCATTER_INLINE const Bytes& Writable() const {
    if (!layout_.uniform_updates) return buffers_.front();
    Order<HardEvent::S_V>();
    Offset(buffers_.front().ReinterpretCast<int32_t>(), buffers_.back().ReinterpretCast<int32_t>(),
           0, BatchWords());
    if (layout_.on_scalar_unit) Order<HardEvent::V_S>();
    return buffers_.front();
  }

 private:
  SCATTER_INLINE uint32_t BatchWords() const {
    return layout_.rows * layout_.pitch * uint32_t{sizeof(T)} / kWordBytes;
  }

  const RowBatchLayout& layout_;
  DoubleBuffer buffers_;
};

}  // namespace ascend_scatter
