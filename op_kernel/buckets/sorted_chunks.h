// The sorted chunks in the workspace: writing one, and finding a parcel in each.
#pragma once

#include "../contract/buckets.h"
#include "../primitives/buffers.h"
#include "../primitives/sort.h"
#include "../primitives/sync.h"
#include "../primitives/transfer.h"
#include "../primitives/word_ops.h"
#include "../runs/run_reducer.h"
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
  SCATTER_INLINE ChunkWriter(GM_ADDR workspace, const SortedChunks& chunks, uint32_t parcels,
                             const ChunkWriterBuffers& buffers)
      : workspace_(workspace),
        chunks_(chunks),
        bound_count_(parcels + 1),
        limits_(Allocate<int32_t>(buffers.limits_and_bounds)),
        bounds_(limits_[WordsIn(buffers.limits_and_bounds) / 2]) {}

  SCATTER_INLINE void SetParcels(int32_t first_key, uint32_t keys_per_parcel) const {
    FillRamp(limits_, bound_count_, keys_per_parcel);
    Offset(limits_, limits_, first_key, bound_count_);
  }

  // The bounds are found while the records are stored. Pipe V may then overwrite the records.
  SCATTER_INLINE void Write(int64_t number, const Records& records, const Words& values) const {
    const ChunkAddresses chunk = ChunkAt(workspace_, chunks_, number);
    Order<HardEvent::MTE3_V>();
    Order<HardEvent::V_MTE3>();
    if (records.count != 0) {
      StoreWords(chunk.keys, records.keys, records.count);
      StoreWords(chunk.values, values, records.count * chunks_.value_bytes / kWordBytes);
    }
    FindBytesBelow(bounds_, limits_, bound_count_, records.keys, records.count, records.spare);
    Order<HardEvent::MTE3_V>();
    Order<HardEvent::V_MTE3>();
    StoreWords(chunk.bounds, bounds_, bound_count_);
  }

 private:
  GM_ADDR workspace_;
  const SortedChunks& chunks_;
  uint32_t bound_count_;
  Words limits_;
  Words bounds_;
};

// Parcel `number` of some chunks that follow each other.
struct Parcels {
  int64_t first_chunk;
  uint32_t chunk_count;
  int64_t number;
};

SCATTER_INLINE Parcels BucketParcels(const SortedChunks& chunks, int64_t group, int64_t bucket) {
  return {group * chunks.per_group, chunks.per_group, bucket};
}

// Where some records are in GM.
struct Parcel {
  GM_ADDR keys;
  GM_ADDR values;
  uint32_t count;
};

class ParcelReader {
 public:
  SCATTER_INLINE ParcelReader(GM_ADDR workspace, const SortedChunks& chunks, UbBuffer bounds)
      : workspace_(workspace),
        chunks_(chunks),
        chunks_per_load_(bounds.blocks),
        bounds_(Allocate<uint64_t>(bounds)) {}

  SCATTER_INLINE void Start(const Parcels& parcels) {
    parcels_ = parcels;
    chunks_read_ = first_ = end_ = 0;
  }

  // Where the directory says that a bucket's chunks are.
  SCATTER_INLINE Parcels LookUp(int64_t bucket, int64_t number) const {
    LoadPairs(AfterChunks(workspace_, chunks_) + bucket * kPairBytes, 1);
    const uint64_t entry = bounds_.GetValue(0);
    return {static_cast<uint32_t>(entry), static_cast<uint32_t>(entry >> 32U), number};
  }

  // How many records of the chunks come before these parcels.
  SCATTER_INLINE int64_t CountEarlier(const Parcels& parcels) {
    int64_t count = 0;
    for (Start(parcels); chunks_read_ < parcels.chunk_count; count += first_) ReadBounds();
    return count;
  }

  SCATTER_INLINE bool Done() const {
    return first_ == end_ && chunks_read_ == parcels_.chunk_count;
  }

  // At most `most` records, and perhaps none.
  SCATTER_INLINE Parcel Next(uint32_t most) {
    if (first_ == end_) ReadBounds();
    const ChunkAddresses chunk =
        ChunkAt(workspace_, chunks_, parcels_.first_chunk + chunks_read_ - 1);
    const Parcel parcel = {chunk.keys + first_ * kWordBytes,
                           chunk.values + first_ * chunks_.value_bytes,
                           Smaller(end_ - first_, most)};
    first_ += parcel.count;
    return parcel;
  }

 private:
  // Two words from each of `count` chunks.
  SCATTER_INLINE void LoadPairs(GM_ADDR first, uint32_t count) const {
    Order<HardEvent::S_MTE2>();
    Load(bounds_.ReinterpretCast<uint8_t>(), first,
         {count, kPairBytes, chunks_.bytes, kBlockBytes});
    Order<HardEvent::MTE2_S>();
  }

  SCATTER_INLINE void ReadBounds() {
    const uint32_t block = chunks_read_ % chunks_per_load_;
    if (block == 0) {
      LoadPairs(ChunkAt(workspace_, chunks_, parcels_.first_chunk + chunks_read_).bounds +
                    parcels_.number * kWordBytes,
                PieceLength(parcels_.chunk_count, chunks_read_, chunks_per_load_));
    }
    const uint64_t both = bounds_.GetValue(block * (kBlockBytes / kPairBytes));
    first_ = static_cast<uint32_t>(both) / kWordBytes;
    end_ = static_cast<uint32_t>(both >> 32U) / kWordBytes;
    ++chunks_read_;
  }

  GM_ADDR workspace_;
  const SortedChunks& chunks_;
  uint32_t chunks_per_load_;
  LocalTensor<uint64_t> bounds_;
  Parcels parcels_ = {};
  uint32_t chunks_read_ = 0;
  uint32_t first_ = 0;
  uint32_t end_ = 0;
};

}  // namespace ascend_scatter
