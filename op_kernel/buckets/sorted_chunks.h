// The sorted chunks in the workspace: writing one, and finding a bucket's segment in each.
#pragma once

#include "../contract/buckets.h"
#include "../primitives/buffers.h"
#include "../primitives/sort.h"
#include "../primitives/sync.h"
#include "../primitives/transfer.h"
#include "../primitives/word_ops.h"
#include "bucket_keys.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// The three arrays of a sorted chunk.
struct ChunkAddresses {
  GM_ADDR keys;
  GM_ADDR values;
  GM_ADDR bounds;
};

SCATTER_INLINE ChunkAddresses ChunkAt(GM_ADDR workspace, const SortedChunks& chunks,
                                      int64_t number) {
  GM_ADDR keys = workspace + number * chunks.bytes;
  GM_ADDR values = keys + chunks.slots * kWordBytes;
  return {keys, values, values + chunks.slots * uint32_t{chunks.value_bytes}};
}

SCATTER_INLINE GM_ADDR AfterChunks(GM_ADDR workspace, const SortedChunks& chunks) {
  return workspace + int64_t{chunks.groups} * chunks.per_group * chunks.bytes;
}

class ChunkWriter {
 public:
  SCATTER_INLINE ChunkWriter(const SortedChunks& chunks, const Buckets& buckets,
                             const ChunkWriterBuffers& buffers)
      : chunks_(chunks),
        buckets_(buckets),
        bucket_starts_(Allocate<int32_t>(buffers.bucket_starts)),
        bounds_(Allocate<int32_t>(buffers.bounds)) {}

  SCATTER_INLINE void SetUp(const Words& ramp) const {
    Scale(bucket_starts_, ramp, BucketKeys(buckets_).KeysPerBucket(), BoundCount());
    Offset(bucket_starts_, bucket_starts_, kKeyBias, BoundCount());
  }

  // `count` keys follow the block of sentinels. With none, neither they nor the values are read.
  SCATTER_INLINE void Write(GM_ADDR workspace, int64_t number, const Words& sentinels,
                            const Words& values, uint32_t count, const Scratch& scratch) const {
    // A sentinel is above the start of every bucket, so each search begins at the last sentinel.
    constexpr int32_t kLastSentinel = kBlockWords - 1;
    Fill(bounds_, kLastSentinel * Signed(kWordBytes), BoundCount());
    FindLastAtLeast(bounds_, bucket_starts_, BoundCount(), {sentinels, kBlockWords + count},
                    count + 1, scratch);
    ShiftDown(bounds_, bounds_, 2, BoundCount());
    AscendC::Adds(bounds_, bounds_, -kLastSentinel, Signed(BoundCount()));
    Order<HardEvent::V_MTE3>();
    const ChunkAddresses chunk = ChunkAt(workspace, chunks_, number);
    StoreWords(chunk.bounds, bounds_, BoundCount());
    if (count == 0) return;
    StoreWords(chunk.keys, sentinels[kBlockWords], count);
    StoreWords(chunk.values, values, count * chunks_.value_bytes / kWordBytes);
  }

 private:
  SCATTER_INLINE uint32_t BoundCount() const { return buckets_.count + 1U; }

  const SortedChunks& chunks_;
  const Buckets& buckets_;
  Words bucket_starts_;
  Words bounds_;
};

// Where some records are in GM.
struct Segment {
  GM_ADDR keys;
  GM_ADDR values;
  uint32_t count;
};

// Goes through one bucket's records, in the order of the chunks.
class SegmentReader {
 public:
  SCATTER_INLINE SegmentReader(GM_ADDR workspace, const SortedChunks& chunks, UbBuffer bounds)
      : workspace_(workspace),
        chunks_(chunks),
        chunks_per_load_(bounds.blocks),
        bounds_(Allocate<uint64_t>(bounds)) {}

  SCATTER_INLINE void Start(int64_t group, int64_t bucket) {
    first_chunk_ = group * chunks_.per_group;
    bucket_ = bucket;
    chunks_read_ = first_ = end_ = 0;
  }

  SCATTER_INLINE bool Done() const { return first_ == end_ && chunks_read_ == chunks_.per_group; }

  // At most `most` records, and perhaps none.
  SCATTER_INLINE Segment Next(uint32_t most) {
    if (first_ == end_) ReadBounds();
    const ChunkAddresses chunk = ChunkAt(workspace_, chunks_, first_chunk_ + chunks_read_ - 1);
    const Segment segment = {chunk.keys + first_ * kWordBytes,
                             chunk.values + first_ * chunks_.value_bytes,
                             Smaller(end_ - first_, most)};
    first_ += segment.count;
    return segment;
  }

 private:
  // Keys descend, so a bucket's segment runs from the next bucket's bound up to its own bound.
  SCATTER_INLINE void ReadBounds() {
    const uint32_t block = chunks_read_ % chunks_per_load_;
    if (block == 0) {
      Order<HardEvent::S_MTE2>();
      Load(bounds_.ReinterpretCast<uint8_t>(),
           ChunkAt(workspace_, chunks_, first_chunk_ + chunks_read_).bounds + bucket_ * kWordBytes,
           {PieceLength(chunks_.per_group, chunks_read_, chunks_per_load_), sizeof(uint64_t),
            chunks_.bytes, kBlockBytes});
      Order<HardEvent::MTE2_S>();
    }
    const uint64_t both = bounds_.GetValue(block * (kBlockBytes / uint32_t{sizeof(uint64_t)}));
    end_ = static_cast<uint32_t>(both);
    first_ = static_cast<uint32_t>(both >> 32U);
    ++chunks_read_;
  }

  GM_ADDR workspace_;
  const SortedChunks& chunks_;
  uint32_t chunks_per_load_;
  LocalTensor<uint64_t> bounds_;
  int64_t first_chunk_ = 0;
  int64_t bucket_ = 0;
  uint32_t chunks_read_ = 0;
  uint32_t first_ = 0;
  uint32_t end_ = 0;
};

}  // namespace ascend_scatter
