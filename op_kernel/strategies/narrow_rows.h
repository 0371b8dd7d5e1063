// The strategy for many rows of a few elements, where a transfer per row would take most of the
// time. The first launch sorts each chunk by bucket, and the second puts its rows in that order. In
// the last, a bucket's part of the target is one tile in UB. Its rows arrive in whole parcels, and
// need no second sort: one vector instruction combines two of them with the tile.
#pragma once

#include "../buckets/bucket_keys.h"
#include "../buckets/bucket_loader.h"
#include "../contract/strategies/narrow_rows.h"
#include "../numerics/reductions.h"
#include "../rows/row_permuter.h"
#include "../rows/tile_writer.h"
#include "kernel_operator.h"

namespace ascend_scatter {

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const NarrowPermuteTiling& tiling) {
  RowPermuter<T>(operands, tiling).Run();
}

// Combines rows with their places in a tile.
template <typename Word>
class TileCombiner {
 public:
  SCATTER_INLINE TileCombiner(const Words& tile, const Bytes& rows, uint32_t pitch,
                              uint32_t padding)
      : tile_(tile.ReinterpretCast<Word>()),
        rows_(rows.ReinterpretCast<Word>()),
        pitch_(pitch),
        padding_(padding) {}

  // A place counts blocks, and has 16 bits. Each parcel is padded to a multiple of four.
  template <typename Reducer>
  SCATTER_INLINE void Visit(Reducer reducer, const LocalTensor<uint64_t>& places, uint32_t count) {
    if constexpr (Reducer::kCombines) {
      for (uint32_t row = 0; row < count; row += 4) {
        const uint64_t four = places.GetValue(row / 4);
        CombineTwo(reducer, row, static_cast<uint32_t>(four));
        CombineTwo(reducer, row + 2, static_cast<uint32_t>(four >> 32U));
      }
    }
  }

 private:
  // Places never fall within a parcel. As long as they rise, no instruction waits for another. The
  // second repeat may be at most 255 blocks after the first, and may be at the same place.
  template <typename Reducer>
  SCATTER_INLINE void CombineTwo(Reducer reducer, uint32_t row, uint32_t both) {
    const uint32_t first = both & UINT16_MAX;
    const uint32_t second = both >> 16U;
    if (first == padding_) return;
    if (first <= last_) VectorBarrier();
    last_ = second;
    if (second - first <= UINT8_MAX) return CombineRepeats(reducer, row, first, 2, second - first);
    CombineRepeats(reducer, row, first, 1, 0);
    CombineRepeats(reducer, row + 1, second, 1, 0);
  }

  template <typename Reducer>
  SCATTER_INLINE void CombineRepeats(Reducer reducer, uint32_t row, uint32_t place, uint8_t repeats,
                                     uint32_t distance) const {
    const LocalTensor<Word> totals = tile_[place * kBlockWords];
    const auto step = static_cast<uint8_t>(distance);
    reducer.StartCombine(totals, rows_[row * pitch_], totals, uint64_t{pitch_}, repeats,
                         AscendC::BinaryRepeatParams(
                             1, 1, 1, step, static_cast<uint8_t>(pitch_ / kBlockWords), step));
  }

  LocalTensor<Word> tile_;
  LocalTensor<Word> rows_;
  uint32_t pitch_;
  uint32_t padding_;  // The place of a row that is only padding.
  uint32_t last_ = 0;
};

template <typename T>
class NarrowMerger {
 public:
  SCATTER_INLINE NarrowMerger(const Operands& operands, const NarrowMergeTiling& tiling)
      : task_(tiling.task),
        form_(tiling.rows),
        tile_rows_(BucketKeys(form_.buckets).KeysPerBucket()),
        loader_(operands.workspace, form_.chunks, tiling.buffers.loader),
        places_(Allocate<int16_t>(tiling.buffers.places)),
        tile_(Allocate<int32_t>(tiling.buffers.tile)),
        writer_(operands.input, tiling) {}

  SCATTER_INLINE void Run() {
    for (int64_t bucket = AscendC::GetBlockIdx(); bucket < form_.buckets.count;
         bucket += AscendC::GetBlockNum()) {
      const uint32_t first_key = static_cast<uint32_t>(bucket) * tile_rows_;
      loader_.Start(BucketParcels(form_.chunks, 0, bucket));
      Chunk fetched = loader_.Fetch();
      ValueSteps<T>(task_.reduction).FillWithIdentity({tile_, {}}, (tile_rows_ + 1) * form_.pitch);
      for (bool last = false; !last;) {
        const Chunk chunk = fetched;
        last = loader_.Done();
        OrderBothWays<HardEvent::MTE2_V, HardEvent::V_MTE2>();
        if (chunk.index_slots != 0) FindPlaces(chunk, first_key);
        if (!last) fetched = loader_.Fetch();
        Order<HardEvent::V_S>();
        WithReducer(task_.reduction,
                    TileCombiner<typename WordCodec<T>::Word>(
                        tile_, chunk.updates, form_.pitch, tile_rows_ * form_.pitch / kBlockWords),
                    places_.ReinterpretCast<uint64_t>(), chunk.index_slots);
        VectorBarrier();
      }
      writer_.Write(tile_, first_key, tile_rows_);
    }
  }

 private:
  // Padding has a key of -1, which is above every other. It goes to the row after the tile.
  SCATTER_INLINE void FindPlaces(const Chunk& chunk, uint32_t first_key) const {
    const Words keys = chunk.indices.ReinterpretCast<int32_t>();
    const uint32_t count = chunk.index_slots;
    Offset(keys, keys, -(kFirstKey + Signed(first_key)), count);
    AtMost(keys, Signed(tile_rows_), count);
    Scale(keys, keys, form_.pitch / kBlockWords, count);
    Order<HardEvent::S_V>();
    ConvertExactly(places_, keys, count);
  }

  const ScatterTask& task_;
  const NarrowRows& form_;
  uint32_t tile_rows_;
  BucketLoader<int32_t> loader_;
  LocalTensor<int16_t> places_;
  Words tile_;
  TileWriter<T> writer_;
};

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const NarrowMergeTiling& tiling) {
  NarrowMerger<T>(operands, tiling).Run();
}

}  // namespace ascend_scatter
