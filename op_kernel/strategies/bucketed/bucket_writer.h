// The first launch: sorts each chunk of updates by index, and notes where each bucket starts.
#pragma once

#include "../../buffers.h"
#include "../../contract/tiling.h"
#include "../../index_filter.h"
#include "../../operands.h"
#include "../../sort.h"
#include "../../sync.h"
#include "../../tiles/dense_feed.h"
#include "../../tiles/tile.h"
#include "../../transfer.h"
#include "../../word_codec.h"
#include "../../word_ops.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// T is an integer type, so an update's bits are the low ones of its word. Each chunk is one part of
// a tile that spans its whole lane.
template <typename T>
class BucketWriter {
 public:
  __aicore__ inline explicit BucketWriter(const ScatterTiling& tiling)
      : tiling_(tiling),
        buckets_(tiling.buckets),
        sorter_(tiling.tiles.record_bytes),
        codec_(tiling.tiles.half_bytes),
        feed_(tiling),
        ramp_(Allocate<int32_t>(tiling.tiles.word_bytes)),
        offsets_(Allocate<int32_t>(tiling.tiles.word_bytes)),
        pair_offsets_(Allocate<int32_t>(tiling.tiles.wide_update_bytes)),
        mask_(Allocate<uint8_t>(tiling.tiles.mask_bytes)),
        starts_(Allocate<int32_t>(tiling.tiles.coarse_bytes)),
        bounds_(Allocate<int32_t>(tiling.tiles.coarse_bytes)) {}

  __aicore__ inline void Run(const Operands& operands) {
    Chunk fetched = Fetch(operands, AscendC::GetBlockIdx());
    SetUp();
    for (int64_t number = AscendC::GetBlockIdx(); number < buckets_.chunk_count;) {
      const Chunk chunk = fetched;
      GM_ADDR block = operands.workspace + number * buckets_.block_bytes;
      number += AscendC::GetBlockNum();
      Order<HardEvent::MTE2_V>();
      Order<HardEvent::V_MTE2>();
      if (number < buckets_.chunk_count) fetched = Fetch(operands, number);
      Order<HardEvent::MTE3_V>();
      WritePairs(chunk);
      SortAndStore(block, chunk);
    }
  }

 private:
  __aicore__ inline Chunk Fetch(const Operands& operands, int64_t number) {
    feed_.Start(TileAt<T>(operands, tiling_, number));
    return feed_.Fetch();
  }

  __aicore__ inline void SetUp() const {
    const uint32_t count = buckets_.bucket_count + 1;
    FillRamp(ramp_, tiling_.tiles.word_bytes / kWordBytes, 1);
    Scale(starts_, ramp_, buckets_.bucket_length, count);
    AtMost(starts_, tiling_.task.target_length, count);
    Offset(starts_, starts_, kKeyBias, count);
  }

  // A bad index becomes -1 or the axis length, either of which is outside every bucket.
  __aicore__ inline void WritePairs(const Chunk& chunk) const {
    const ScatterTask& task = tiling_.task;
    const SortArea& pairs = sorter_.input();
    const uint32_t count = chunk.box.positions;
    sorter_.BlankLastGroup(count);
    // Survives (first -1, last +1, target_length +1): one further outside does as well.
    Clamp(pairs.keys, DecodeIndices(offsets_, chunk.indices, task, count), {-1, task.target_length},
          count);
    Offset(pairs.keys, pairs.keys, kKeyBias, count);
    const uint32_t pitch = tiling_.tiles.updates.axis_pitch;
    if constexpr (kFitsWord<T>) {
      const Words words = codec_.Widen(sorter_.spare().keys, chunk.updates, chunk.update_slots);
      Scale(offsets_, ramp_, pitch * kWordBytes, count);
      GatherWords(pairs.payloads, words, offsets_, 0, count);
    } else {
      Scale(pairs.payloads, ramp_, pitch * sizeof(T), count);
    }
  }

  // A 64-bit value does not fit a record, so its offset was sorted instead. Fetches both its words.
  __aicore__ inline void GatherPairs(const Words& values, const Words& sorted_offsets,
                                     const Chunk& chunk) const {
    const uint32_t words = 2 * chunk.box.positions;
    for (uint32_t first = 0; first < words; first += buckets_.chunk_length) {
      const uint32_t count = Smaller(words - first, buckets_.chunk_length);
      ShiftDown(offsets_, ramp_, 1, count);
      Scale(offsets_, offsets_, kWordBytes, count);
      GatherWords(pair_offsets_, sorted_offsets, offsets_, first / 2 * kWordBytes, count);
      // 4 at the odd words, and 0 at the even ones.
      ShiftUp(offsets_, ramp_, 31, count);
      ShiftDown(offsets_, offsets_, 29, count);
      AddWords(pair_offsets_, pair_offsets_, offsets_, count);
      GatherWords(values[first], chunk.updates.ReinterpretCast<int32_t>(), pair_offsets_, 0, count);
    }
  }

  __aicore__ inline void SortAndStore(GM_ADDR block, const Chunk& chunk) const {
    const uint32_t value_words = buckets_.value_bytes / kWordBytes;
    const uint32_t count = chunk.box.positions;
    const uint32_t bound_count = buckets_.bucket_count + 1;
    const SortArea& records = sorter_.Sort(count);
    const SortArea& sorted = sorter_.Other(records);
    sorter_.Unzip(records, count, kMaxKey, ramp_, offsets_);
    // The guard block is at least every start, so the search counts from its last word.
    constexpr int32_t kGuardEnd = kBlockWords - 1;
    Fill(bounds_, kGuardEnd * Signed(kWordBytes), bound_count);
    FindLastAtLeast(bounds_, starts_, bound_count, {sorted.keys, kBlockWords + count}, count + 1,
                    {offsets_, records.keys, mask_});
    ShiftDown(bounds_, bounds_, 2, bound_count);
    AscendC::Adds(bounds_, bounds_, -kGuardEnd, Signed(bound_count));
    Offset(sorted.keys[kBlockWords], sorted.keys[kBlockWords], -kKeyBias, count);
    const Words values = kFitsWord<T> ? sorted.payloads[kBlockWords] : records.keys;
    if constexpr (!kFitsWord<T>) GatherPairs(values, sorted.payloads[kBlockWords], chunk);
    Order<HardEvent::V_MTE3>();
    const uint32_t array_bytes = buckets_.chunk_length * kWordBytes;
    StoreWords(block, sorted.keys[kBlockWords], count);
    StoreWords(block + array_bytes, values, count * value_words);
    StoreWords(block + (1 + value_words) * array_bytes, bounds_, bound_count);
  }

  __aicore__ static inline void StoreWords(GM_ADDR address, const Words& words, uint32_t count) {
    Store(address, words.ReinterpretCast<uint8_t>(), OneBurst(count * kWordBytes));
  }

  const ScatterTiling& tiling_;
  const ScatterBuckets& buckets_;
  Sorter sorter_;
  WordCodec<T> codec_;
  DenseFeed<T> feed_;
  Words ramp_;
  Words offsets_;
  Words pair_offsets_;
  Bytes mask_;
  Words starts_;
  Words bounds_;
};

}  // namespace ascend_scatter
