// Replaces the positions in each sorted chunk by the rows that they name. The chunk's updates are
// loaded in one piece, and Gather puts them in order. So no transfer moves a single row.
//
// An example with rows of 3 elements, a pitch of 4 instead of 8, and W for a witness.
//
//   in UB        W | a b c  d e f  g h i
//   positions    2  0  1
//   offsets      7 8 9 0   1 2 3 0   4 5 6 0        In words.
//   written      g h i W   a b c W   d e f W
#pragma once

#include "../buckets/sorted_chunks.h"
#include "../contract/strategies/narrow_rows.h"
#include "../numerics/word_codec.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T>
class RowPermuter {
 public:
  SCATTER_INLINE RowPermuter(const Operands& operands, const NarrowPermuteTiling& tiling)
      : operands_(operands),
        tiling_(tiling),
        form_(tiling.rows),
        first_update_(RoundUpTo(tiling.totals_per_chunk, kBlockWords)),
        sources_(Allocate<int32_t>(tiling.buffers.sources)),
        mask_(Allocate<uint8_t>(tiling.buffers.mask)),
        rows_(Allocate<int32_t>(tiling.buffers.rows)),
        updates_(rows_[kBlockWords + first_update_ * form_.width]),
        elements_(sizeof(T) == kWordBytes ? updates_.ReinterpretCast<uint8_t>()
                                          : Allocate<uint8_t>(tiling.buffers.elements)),
        lanes_(Allocate<int32_t>(tiling.buffers.lanes)),
        offsets_(Allocate<int32_t>(tiling.buffers.offsets)),
        slice_(Allocate<int32_t>(tiling.buffers.slice)) {}

  SCATTER_INLINE void Run() const {
    const SortedChunks& chunks = form_.chunks;
    for (int64_t number = AscendC::GetBlockIdx(); number < chunks.per_group;
         number += AscendC::GetBlockNum()) {
      const ChunkAddresses chunk = ChunkAt(operands_.workspace, chunks, number);
      const uint32_t bound_count = form_.buckets.count + 1U;
      const Words bounds = sources_[chunks.slots];
      Order<HardEvent::MTE3_MTE2>();
      Order<HardEvent::S_MTE2>();
      Load(sources_.ReinterpretCast<uint8_t>(), chunk.values,
           (chunks.slots + bound_count) * kWordBytes);
      const uint32_t elements = LoadRows(number);
      if (number == AscendC::GetBlockIdx()) SetUp();
      Order<HardEvent::MTE2_S>();
      Order<HardEvent::S_V>();
      const auto records = static_cast<uint32_t>(bounds.GetValue(bound_count - 1)) / kWordBytes;
      WordCodec<T>({}).UpdatesToWords(updates_, elements_, tiling_.task, elements);
      if (records != 0) FindSources(number, records);
      for (uint32_t first = 0; first < records; first += form_.slice_rows)
        WriteSlice(chunk.values, first, PieceLength(records, first, form_.slice_rows));
      Order<HardEvent::V_MTE3>();
      StoreWords(chunk.bounds, bounds, bound_count);
    }
  }

 private:
  // Each lane of a repeat gets its offset in a row. That of a witness makes any sum negative.
  SCATTER_INLINE void SetUp() const {
    using Word = typename WordCodec<T>::Word;
    for (uint32_t lane = 0; lane < kRepeatWords; ++lane) {
      const uint32_t column = lane % form_.pitch;
      lanes_.SetValue(
          lane, column < form_.width ? Signed((kBlockWords + column) * kWordBytes) : INT32_MIN);
    }
    // No sum, product, maximum or minimum of twos is that reduction's identity.
    AscendC::Duplicate(rows_.ReinterpretCast<Word>(), Word{2}, Signed(kBlockWords));
  }

  // Returns how many elements the updates have. The room of a total that was not written is loaded
  // too, and never used.
  SCATTER_INLINE uint32_t LoadRows(int64_t number) const {
    const uint32_t total_bytes = tiling_.totals_per_chunk * form_.width * kWordBytes;
    const int64_t start = number * tiling_.chunk_length;
    const uint32_t elements =
        PieceLength(tiling_.task.update_count, start, tiling_.chunk_length) * form_.width;
    Load(rows_[kBlockWords].ReinterpretCast<uint8_t>(),
         AfterChunks(operands_.workspace, form_.chunks) + number * total_bytes, total_bytes);
    Load(elements_, operands_.updates + start * form_.width * int64_t{sizeof(T)},
         elements * uint32_t{sizeof(T)});
    return elements;
  }

  // A position, or the complement of a total's number, becomes the offset of that row.
  SCATTER_INLINE void FindSources(int64_t number, uint32_t count) const {
    const Words& updates = offsets_;
    AscendC::Maxs(updates, sources_, 0, Signed(count));
    VectorBarrier();
    MarkEqual(mask_, updates, sources_, count);
    AscendC::Adds(updates, updates,
                  static_cast<int32_t>(first_update_ - number * tiling_.chunk_length),
                  Signed(count));
    Scale(sources_, sources_, UINT32_MAX, count);
    Offset(sources_, sources_, static_cast<int32_t>(-1 - number * tiling_.totals_per_chunk), count);
    ReplaceMarked(sources_, mask_, updates, count);
    Scale(sources_, sources_, form_.width * kWordBytes, count);
  }

  SCATTER_INLINE void WriteSlice(GM_ADDR values, uint32_t first, uint32_t count) const {
    const uint32_t words = count * form_.pitch;
    const auto blocks = static_cast<uint16_t>(form_.pitch / kBlockWords);
    for (uint32_t block = 0; block < blocks; ++block) {
      AscendC::Brcb(offsets_[block * kBlockWords], sources_[first],
                    static_cast<uint8_t>(PieceCount(count, kBlockWords)),
                    AscendC::BrcbRepeatParams(blocks, static_cast<uint16_t>(form_.pitch)));
    }
    VectorBarrier();
    AscendC::Add(offsets_, offsets_, lanes_, uint64_t{kRepeatWords},
                 static_cast<uint8_t>(PieceCount(words, kRepeatWords)),
                 AscendC::BinaryRepeatParams(1, 1, 1, 8, 8, 0));
    VectorBarrier();
    AscendC::Maxs(offsets_, offsets_, 0, Signed(words));
    VectorBarrier();
    Order<HardEvent::MTE3_V>();
    GatherWords(slice_, rows_, offsets_, 0, words);
    Order<HardEvent::V_MTE3>();
    StoreWords(values + first * form_.chunks.value_bytes, slice_, words);
  }

  const Operands& operands_;
  const NarrowPermuteTiling& tiling_;
  const NarrowRows& form_;
  uint32_t first_update_;  // Its row in UB, after the totals.
  Words sources_;
  Bytes mask_;
  Words rows_;
  Words updates_;
  Bytes elements_;
  Words lanes_;
  Words offsets_;
  Words slice_;
};

}  // namespace ascend_scatter
