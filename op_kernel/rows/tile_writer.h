// Combines a tile of totals with the target's old rows. The tile has one row for each key of a
// bucket, so each of its stripes lies somewhere else in the target, or past its end.
#pragma once

#include "../buckets/bucket_keys.h"
#include "../contract/strategies/narrow_rows.h"
#include "../numerics/word_codec.h"
#include "../primitives/operands.h"
#include "../primitives/slot_table.h"
#include "../runs/values.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T>
class TileWriter {
 public:
  SCATTER_INLINE TileWriter(GM_ADDR target, const NarrowMergeTiling& tiling)
      : target_(target),
        task_(tiling.task),
        form_(tiling.rows),
        inverse_(InverseOf(BucketKeys(form_.buckets).Multiplier())),
        offsets_(Allocate<int32_t>(tiling.buffers.offsets)),
        witness_offsets_(Allocate<int32_t>(tiling.buffers.witness_offsets)),
        elements_(tiling.buffers.elements),
        scratch_(AllocateScratch(tiling.buffers.scratch)) {
    // In the target, each row is like a burst with no gap after it.
    IndexChunk slice = {LanesSideBySide(form_.width), 0,
                        static_cast<uint16_t>(form_.slice_rows * form_.width)};
    const uint32_t row_bytes = form_.pitch * kWordBytes;
    FillSlotTable(offsets_, scratch_, slice, {kWordBytes, row_bytes});
    if (!task_.include_self) FillSlotTable(witness_offsets_, scratch_, slice, {0, row_bytes});
  }

  // The tile has `count` rows, from key `first` on.
  SCATTER_INLINE void Write(const Words& tile, uint32_t first, uint32_t count) {
    for (uint32_t done = 0; done < count; done += form_.slice_rows) {
      const uint32_t rows = PieceLength(count, done, form_.slice_rows);
      MoveStripes<false>(first + done, rows);
      Order<HardEvent::MTE2_V>();
      Combine(tile[done * form_.pitch], rows * form_.width);
      // The stores so far read the other buffer, which is filled next.
      Order<HardEvent::MTE3_MTE2>();
      Order<HardEvent::V_MTE3>();
      MoveStripes<true>(first + done, rows);
      elements_.Swap();
    }
  }

 private:
  template <bool kStores>
  SCATTER_INLINE void MoveStripes(uint32_t first_key, uint32_t rows) const {
    const uint32_t key_mask = (1U << form_.buckets.key_bits) - 1;
    const uint32_t stripe_rows = 1U << form_.buckets.stripe_bits;
    const uint32_t row_bytes = form_.width * uint32_t{sizeof(T)};
    const Bytes elements = elements_.front();
    for (uint32_t done = 0; done < rows && first_key + done <= key_mask; done += stripe_rows) {
      const int64_t row = (first_key + done) * inverse_ & key_mask;
      if (row >= task_.target_length) continue;
      const uint32_t bytes = PieceLength(task_.target_length, row, stripe_rows) * row_bytes;
      if constexpr (kStores) {
        Store(target_ + row * row_bytes, elements[done * row_bytes], bytes);
      } else {
        Load(elements[done * row_bytes], target_ + row * row_bytes, bytes);
      }
    }
  }

  // An element keeps its bits if its witness is still the identity. With `include_self` its own
  // total can be the witness, since the identity would change nothing.
  SCATTER_INLINE void Combine(const Words& tile, uint32_t count) const {
    const Words& totals = scratch_.first;
    const Words& other = scratch_.second;
    const Bytes& elements = elements_.front();
    const WordCodec<T> codec({});
    if (task_.include_self) {
      AscendC::Gather(totals, tile, AsUnsigned(offsets_), 0, count);
    } else {
      AscendC::Gather(totals, tile, AsUnsigned(witness_offsets_), form_.width * kWordBytes, count);
    }
    ValueSteps<T>(task_.reduction).FillWithIdentity({other, {}}, count);
    MarkEqual(scratch_.mask, totals, other, count);
    if (task_.include_self) {
      codec.Combine(task_.reduction, totals, codec.ToWords(other, elements, count), totals, count);
    } else {
      GatherWords(totals, tile, offsets_, 0, count);
    }
    codec.ToElements(other.ReinterpretCast<uint8_t>(), totals, count);
    // Select takes no bfloat16 or int32, but it only moves bits.
    using Bits = std::conditional_t<sizeof(T) == kWordBytes, float, half>;
    const Words& results = sizeof(T) == kWordBytes ? totals : other;
    AscendC::Select(elements.ReinterpretCast<Bits>(), scratch_.mask,
                    elements.ReinterpretCast<Bits>(), results.ReinterpretCast<Bits>(),
                    AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
    VectorBarrier();
  }

  GM_ADDR target_;
  const ScatterTask& task_;
  const NarrowRows& form_;
  uint32_t inverse_;
  Words offsets_;
  Words witness_offsets_;
  DoubleBuffer elements_;
  Scratch scratch_;
};

}  // namespace ascend_scatter
