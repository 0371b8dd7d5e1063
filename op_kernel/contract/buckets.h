// Tiling data and buffers of the parts in buckets/.
#pragma once

#include <cstdint>

#include "runs.h"
#include "tiles.h"

// How the targets of one group of lanes are dealt to buckets. A target's slot is
// index * axis_pitch + lane. Each 2^stripe_bits slots form a stripe, and stripe s belongs to bucket
// s % count. So neighbouring targets, which are often all frequent, go to different cores.
struct Buckets {
  uint16_t count;  // Odd.
  uint8_t lanes;
  uint8_t axis_pitch;
  uint8_t stripe_bits;
  uint8_t key_bits;
  // The group's targets have no gaps in GM. Otherwise each stripe is one index of the group.
  bool contiguous;
};

// What the first launch leaves in the workspace. Each sorted chunk has `bytes`, which hold room for
// `slots` keys in descending order, then for their values, and then its bounds: for the start of
// each bucket and the end of the last, how many of the keys are at least that.
struct SortedChunks {
  uint32_t groups;
  uint32_t per_group;
  uint32_t bytes;
  uint16_t slots;
  uint8_t value_bytes;  // One word or two.
  uint8_t longest_run;  // How often a key may occur in a chunk, or 0 for any number of times.
};

struct ChunkWriterBuffers {
  UbBuffer bucket_starts;
  UbBuffer bounds;
};

struct ChunkSorterBuffers {
  RunReducerBuffers runs;
  ChunkLoaderBuffers loader;
  UbBuffer halves;
  UbBuffer update_words;
  UbBuffer update_slots;
  UbBuffer lanes;
  ChunkWriterBuffers writer;
};

struct BucketLoaderBuffers {
  UbDoubleBuffer keys;
  UbDoubleBuffer values;
  UbBuffer bounds;  // One block per sorted chunk.
};

// How the second launch goes through the buckets.
struct BucketTiles {
  SortedChunks chunks;
  uint32_t spill_slots;  // Per core, after the sorted chunks. 0 if each bucket is one tile.
  Buckets buckets;
  uint16_t stripes_per_tile;
};
