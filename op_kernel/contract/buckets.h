// Tiling data and buffers of the parts in buckets/.
#pragma once

#include <cstdint>

#include "tiles.h"
#include "ub.h"

// How the targets of one group of lanes are dealt to buckets. A target's slot is
// index * axis_pitch + lane. Each 2^stripe_bits slots form a stripe, and stripe s belongs to bucket
// s % count. So neighbouring targets, which are often all frequent, go to different cores.
struct Buckets {
  uint16_t count;  // Odd, unless the stripes are hashed.
  uint8_t lanes;
  uint8_t axis_pitch;
  uint8_t stripe_bits;
  uint8_t key_bits;
  // The group's targets have no gaps in GM. Otherwise each stripe is one index of the group.
  bool contiguous;
  // For whole rows, each of which is one slot. A hash deals the stripes, to any number of buckets.
  bool hashed;
};

// What a launch leaves in the workspace. Each sorted chunk has `bytes`, which hold room for `slots`
// keys in ascending order, then for their values, and then its bounds: for the start of each
// parcel and the end of the last, how many bytes of keys come before it.
struct SortedChunks {
  uint32_t groups;
  uint32_t per_group;
  uint32_t bytes;
  uint16_t slots;
  uint8_t value_bytes;  // One word or two.
  uint8_t longest_run;  // How often a key may occur in a chunk, or 0 for any number of times.
};

struct ChunkWriterBuffers {
  UbBuffer limits_and_bounds;  // Two arrays of equal length.
};

struct ChunkSorterBuffers {
  ChunkRecordsBuffers records;
  ChunkLoaderBuffers loader;
  ChunkWriterBuffers writer;
};

struct BucketLoaderBuffers {
  UbDoubleBuffer keys;
  UbDoubleBuffer values;
  UbBuffer bounds;  // One block per sorted chunk.
  UbBuffer list_ends;
};

// How the last launch goes through the buckets. If a bucket has several tiles, a launch before it
// has merged each bucket's parcels into new chunks, with one parcel per tile. After those chunks
// comes a directory, with the first chunk of each bucket and its number of chunks.
struct BucketTiles {
  SortedChunks chunks;
  uint32_t regrouped_offset;  // Of the new chunks, or 0 if there are none.
  Buckets buckets;
  uint32_t stripes_per_tile;
};
