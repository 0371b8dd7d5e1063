// Moves rows between GM and a batch in UB. The scalar unit issues a transfer for every row or two,
// so these loops set the speed of a row call. They keep their state in local variables, and they
// test nothing that stays the same.
#pragma once

#include "../primitives/buffers.h"
#include "../primitives/operands.h"
#include "../primitives/transfer.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// One strip of the rows of an operand, or of the totals.
struct RowArray {
  GM_ADDR first;
  int64_t step;    // In bytes, from one row to the next.
  Bursts row;      // A row in pieces has one burst for each.
  uint32_t pitch;  // In bytes, from one row of a batch to the next.
  // If no single stride leads from row to row: TargetOffset counts the steps.
  const ScatterTask* split = nullptr;
  GM_ADDR positions = nullptr;  // Of row 0, if the call finds them.

  SCATTER_INLINE bool IsPlain() const { return row.count == 1 && split == nullptr; }

  SCATTER_INLINE GM_ADDR At(int32_t number) const {
    return first + (split == nullptr ? number : TargetOffset(*split, number)) * step;
  }

  // The same rows of the positions, each of which has `scale` times the bytes of an element.
  SCATTER_INLINE RowArray Positions(uint32_t scale) const {
    return {positions,
            step * scale,
            {row.count, row.bytes * scale, row.gm_pitch * scale, row.ub_pitch * scale},
            pitch * scale,
            split};
  }
};

// The rows of a batch are named by `count` words of a list, from `first` on. None is negative.
struct RowNumbers {
  const Words& list;
  uint32_t first;
  uint32_t count;

  SCATTER_INLINE int32_t At(uint32_t row) const { return list.GetValue(first + row); }

  // One scalar load reads two numbers, if they start on 8 bytes.
  SCATTER_INLINE uint32_t CountInPairs() const { return first % 2 == 0 ? count / 2 * 2 : 0; }
  SCATTER_INLINE LocalTensor<uint64_t> Pairs() const {
    return list.ReinterpretCast<uint64_t>()[first / 2];
  }
};

// Issuing a load takes the scalar unit as long as DMA needs for a short one. So nothing is gained
// if two rows share an instruction.
class PlainRowLoader {
 public:
  SCATTER_INLINE PlainRowLoader(const Bytes& batch, const RowArray& array)
      : batch_(batch),
        rows_(GlobalAt<uint8_t>(array.first)),
        step_(static_cast<uint64_t>(array.step)),
        pitch_(array.pitch),
        one_row_(1, array.row.bytes, 0, 0, 0) {}

  SCATTER_INLINE void LoadNext(uint32_t number) {
    AscendC::DataCopyPad(batch_[filled_], rows_[number * step_], one_row_,
                         AscendC::DataCopyPadExtParams<uint8_t>(false, 0, 0, 0));
    filled_ += pitch_;
  }

 private:
  Bytes batch_;
  AscendC::GlobalTensor<uint8_t> rows_;
  uint64_t step_;
  uint32_t pitch_;
  AscendC::DataCopyExtParams one_row_;
  uint32_t filled_ = 0;
};

static SCATTER_NOINLINE void LoadRows(const Bytes& batch, const RowArray& array,
                                      const RowNumbers& numbers) {
  const uint32_t paired = array.IsPlain() ? numbers.CountInPairs() : 0;
  const LocalTensor<uint64_t> pairs = numbers.Pairs();
  PlainRowLoader loader(batch, array);
  for (uint32_t pair = 0; pair < paired / 2; ++pair) {
    const uint64_t both = pairs.GetValue(pair);
    loader.LoadNext(static_cast<uint32_t>(both));
    loader.LoadNext(static_cast<uint32_t>(both >> 32U));
  }
  for (uint32_t row = paired; row < numbers.count; ++row)
    Load(batch[row * array.pitch], array.At(numbers.At(row)), array.row);
}

// The numbers follow each other, so only the first is read.
SCATTER_INLINE void LoadConsecutiveRows(const Bytes& batch, const RowArray& array,
                                        const RowNumbers& numbers) {
  if (!array.IsPlain()) return LoadRows(batch, array, numbers);
  Load(batch, array.At(numbers.At(0)),
       Joined({numbers.count, array.row.bytes, array.step, array.pitch}));
}

// A store takes DMA much longer than a load. So two rows share one, if the gap between them fits
// its 32 bits. The numbers ascend, so it nearly always does.
static SCATTER_NOINLINE void StoreRows(const RowArray& array, const Bytes& batch,
                                       const RowNumbers& numbers) {
  const uint32_t paired = array.IsPlain() ? numbers.CountInPairs() : 0;
  const LocalTensor<uint64_t> pairs = numbers.Pairs();
  const Bytes rows = batch;
  GM_ADDR first = array.first;
  const auto step = static_cast<uint64_t>(array.step);
  const uint32_t bytes = array.row.bytes;
  const uint32_t pitch = array.pitch;
  uint32_t row = 0;
  for (; row < paired; row += 2) {
    const uint64_t both = pairs.GetValue(row / 2);
    const uint64_t offset = static_cast<uint32_t>(both) * step;
    const uint64_t gap = (both >> 32U) * step - offset - bytes;
    if (gap > UINT32_MAX) break;
    StoreSeries(first + offset, rows[row * pitch], bytes,
                {2, static_cast<uint32_t>(gap), (pitch - bytes) / kBlockBytes});
  }
  for (; row < numbers.count; ++row)
    Store(array.At(numbers.At(row)), batch[row * pitch], array.row);
}

}  // namespace ascend_scatter
