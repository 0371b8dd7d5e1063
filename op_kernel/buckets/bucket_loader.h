// Loads parcels from the workspace, as many as fit one chunk in UB. Each becomes a sorted list.
#pragma once

#include "../contract/buckets.h"
#include "../primitives/buffers.h"
#include "../primitives/transfer.h"
#include "../tiles/tile.h"
#include "kernel_operator.h"
#include "sorted_chunks.h"

namespace ascend_scatter {

// To an updater, such a chunk is one lane, and keys are its indices.
SCATTER_INLINE TileLayouts RecordLayouts(const BucketLoaderBuffers& buffers) {
  const auto slots = static_cast<uint16_t>(WordsIn(buffers.keys.first));
  return {OneLaneLayout(), {OneLaneLayout(), slots, slots}, OneLaneLayout()};
}

template <typename T>
class BucketLoader : public ParcelReader {
 public:
  SCATTER_INLINE BucketLoader(GM_ADDR workspace, const SortedChunks& chunks,
                              const BucketLoaderBuffers& buffers)
      : ParcelReader(workspace, chunks, buffers.bounds),
        value_bytes_(chunks.value_bytes),
        slots_(WordsIn(buffers.keys.first)),
        keys_(buffers.keys),
        values_(buffers.values),
        list_ends_(Allocate<int32_t>(buffers.list_ends)) {}

  // The chunk may be empty. Each parcel starts on a block, and each load pads its last block with
  // -1. As a key, that is in no window.
  SCATTER_NOINLINE Chunk Fetch() {
    keys_.Swap();
    values_.Swap();
    Chunk chunk = {keys_.front(), values_.front(), {1, 0}, 0, 0, {0, list_ends_}};
    for (uint32_t& used = chunk.index_slots; used < slots_ && !Done();) {
      const Parcel parcel = Next(slots_ - used);
      if (parcel.count == 0) continue;
      Load(chunk.indices[used * kWordBytes], parcel.keys, parcel.count * kWordBytes, -1);
      Load(chunk.updates[used * value_bytes_], parcel.values, parcel.count * value_bytes_, -1);
      chunk.size.positions += parcel.count;
      used += RoundUpTo(parcel.count, kBlockWords);
      list_ends_.SetValue(chunk.lists.count++, Signed(used));
    }
    chunk.update_slots = chunk.index_slots * value_bytes_ / uint32_t{sizeof(T)};
    return chunk;
  }

 private:
  uint32_t value_bytes_;
  uint32_t slots_;
  DoubleBuffer keys_;
  DoubleBuffer values_;
  Words list_ends_;
};

}  // namespace ascend_scatter
