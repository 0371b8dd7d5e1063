// Sorts each chunk of updates by index into the workspace, and notes where each bucket starts.
#pragma once

#include "../contract/strategies/bucketed.h"
#include "../numerics/word_codec.h"
#include "../primitives/buffers.h"
#include "../primitives/indices.h"
#include "../primitives/ramp.h"
#include "../primitives/sort.h"
#include "../primitives/sync.h"
#include "../primitives/transfer.h"
#include "../primitives/word_ops.h"
#include "../tiles/chunk_loader.h"
#include "../tiles/tile.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// Updates only move here. T is an integer type of their width, so an update's bits end up as the
// low bits of its word.
template <typename T>
class ChunkSorter {
  static constexpr bool kFitsWord = sizeof(T) <= kWordBytes;

 public:
  SCATTER_INLINE explicit ChunkSorter(const BucketSortTiling& tiling)
      : tiling_(tiling),
        chunks_(tiling.chunks),
        sorter_(tiling.buffers.sort),
        codec_(tiling.buffers.halves),
        loader_(tiling.task, tiling.indices, tiling.updates, tiling.buffers.loader),
        ramp_(Allocate<int32_t>(tiling.buffers.ramp)),
        offsets_(Allocate<int32_t>(tiling.buffers.offsets)),
        int64_offsets_(Allocate<int32_t>(tiling.buffers.int64_offsets)),
        mask_(Allocate<uint8_t>(tiling.buffers.mask)),
        bucket_starts_(Allocate<int32_t>(tiling.buffers.bucket_starts)),
        bounds_(Allocate<int32_t>(tiling.buffers.bounds)) {}

  SCATTER_INLINE void Run(const Operands& operands) {
    const int64_t chunk_count = chunks_.lane_count * chunks_.chunks_per_lane;
    Chunk fetched = Fetch(operands, AscendC::GetBlockIdx());
    SetUp();
    for (int64_t number = AscendC::GetBlockIdx(); number < chunk_count;) {
      const Chunk chunk = fetched;
      GM_ADDR destination = operands.workspace + number * chunks_.chunk_bytes;
      number += AscendC::GetBlockNum();
      Order<HardEvent::MTE2_V>();
      Order<HardEvent::V_MTE2>();
      if (number < chunk_count) fetched = Fetch(operands, number);
      Order<HardEvent::MTE3_V>();
      WriteRecords(chunk);
      SortAndStore(destination, chunk);
    }
  }

 private:
  SCATTER_INLINE Chunk Fetch(const Operands& operands, int64_t number) {
    loader_.Start(ShareOfLane<T>(operands, tiling_.task, number, chunks_.chunks_per_lane,
                                 chunks_.chunk_length));
    return loader_.Fetch();
  }

  SCATTER_INLINE void SetUp() const {
    const uint32_t count = chunks_.bucket_count + 1;
    FillRamp(ramp_, WordsIn(tiling_.buffers.ramp), 1);
    Scale(bucket_starts_, ramp_, chunks_.bucket_length, count);
    AtMost(bucket_starts_, tiling_.task.target_length, count);
    Offset(bucket_starts_, bucket_starts_, kKeyBias, count);
  }

  // A bad index becomes -1 or the length of the axis, and both are outside every bucket. An int64
  // update does not fit a record, so the record holds its offset in the chunk.
  SCATTER_INLINE void WriteRecords(const Chunk& chunk) const {
    const ScatterTask& task = tiling_.task;
    const SortArea& records = sorter_.input();
    const uint32_t count = chunk.size.positions;
    sorter_.PadLastGroup(count);
    Clamp(records.keys, DecodeIndices(offsets_, chunk.indices, task, count),
          {-1, task.target_length}, count);
    Offset(records.keys, records.keys, kKeyBias, count);
    const uint32_t pitch = AxisPitch(tiling_.updates);
    if constexpr (kFitsWord) {
      const Words words = codec_.ToWords(sorter_.spare().keys, chunk.updates, chunk.update_slots);
      Scale(offsets_, ramp_, pitch * kWordBytes, count);
      GatherWords(records.payloads, words, offsets_, 0, count);
    } else {
      Scale(records.payloads, ramp_, pitch * sizeof(T), count);
    }
  }

  // Fetches both words of each update, in the order of the sorted offsets.
  SCATTER_INLINE void GatherInt64(const Words& values, const Words& sorted_offsets,
                                  const Chunk& chunk) const {
    const uint32_t words = 2 * chunk.size.positions;
    for (uint32_t first = 0; first < words; first += chunks_.chunk_length) {
      const uint32_t count = Smaller(words - first, chunks_.chunk_length);
      ShiftDown(offsets_, ramp_, 1, count);
      Scale(offsets_, offsets_, kWordBytes, count);
      GatherWords(int64_offsets_, sorted_offsets, offsets_, first / 2 * kWordBytes, count);
      // 4 at the odd words, and 0 at the even ones.
      ShiftUp(offsets_, ramp_, 31, count);
      ShiftDown(offsets_, offsets_, 29, count);
      AddWords(int64_offsets_, int64_offsets_, offsets_, count);
      GatherWords(values[first], chunk.updates.ReinterpretCast<int32_t>(), int64_offsets_, 0,
                  count);
    }
  }

  SCATTER_INLINE void SortAndStore(GM_ADDR destination, const Chunk& chunk) const {
    const uint32_t value_words = chunks_.value_bytes / kWordBytes;
    const uint32_t count = chunk.size.positions;
    const uint32_t bound_count = chunks_.bucket_count + 1;
    const SortArea& records = sorter_.Sort(count);
    const SortArea& sorted = sorter_.Other(records);
    sorter_.Unzip(records, count, kMaxKey, ramp_, offsets_);
    // A sentinel is above the start of every bucket, so each search begins at the last sentinel.
    constexpr int32_t kLastSentinel = kBlockWords - 1;
    Fill(bounds_, kLastSentinel * Signed(kWordBytes), bound_count);
    FindLastAtLeast(bounds_, bucket_starts_, bound_count, {sorted.keys, kBlockWords + count},
                    count + 1, {offsets_, records.keys, mask_});
    ShiftDown(bounds_, bounds_, 2, bound_count);
    AscendC::Adds(bounds_, bounds_, -kLastSentinel, Signed(bound_count));
    Offset(sorted.keys[kBlockWords], sorted.keys[kBlockWords], -kKeyBias, count);
    const Words values = kFitsWord ? sorted.payloads[kBlockWords] : records.keys;
    if constexpr (!kFitsWord) GatherInt64(values, sorted.payloads[kBlockWords], chunk);
    Order<HardEvent::V_MTE3>();
    const uint32_t array_bytes = chunks_.chunk_length * kWordBytes;
    StoreWords(destination, sorted.keys[kBlockWords], count);
    StoreWords(destination + array_bytes, values, count * value_words);
    StoreWords(destination + (1 + value_words) * array_bytes, bounds_, bound_count);
  }

  const BucketSortTiling& tiling_;
  const SortedChunks& chunks_;
  Sorter sorter_;
  WordCodec<T> codec_;
  ChunkLoader<T> loader_;
  Words ramp_;
  Words offsets_;
  Words int64_offsets_;
  Bytes mask_;
  Words bucket_starts_;
  Words bounds_;
};

}  // namespace ascend_scatter
