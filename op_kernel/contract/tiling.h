// What the host tells the kernel. A launch passes these structs by value, so they are plain data
// in the global namespace with literal array sizes. Strides and pitches count elements.
#pragma once

#include <cstdint>

#include "registry.h"

namespace ascend_scatter {

constexpr uint32_t kMaxRank = 8;
constexpr uint32_t kBlockBytes = 32;
// Compare works on whole repeats of this many int32.
constexpr uint32_t kCompareLanes = 64;

// A tiled hit is one non-negative int32: the update's slot above the target's offset.
constexpr uint32_t kHitOffsetBits = 17;
constexpr uint32_t kMaxTileSlots = 1U << kHitOffsetBits;
constexpr uint32_t kMaxChunkSlots = 8192;

// The sort unit takes this many records at a time. Scores are floats, and positive normal ones
// order as their bits do, so a key is an integer above this bias; 0 is a blank, which sorts last.
constexpr uint32_t kSortGroup = 32;
constexpr int32_t kKeyBias = 1 << 24;
constexpr int32_t kMaxKey = 0x7F000000;
// Room beside each array of a sort for a guard block in front and blanks behind.
constexpr uint32_t kSortSlack = 128;
// A search finds every so many targets first, and the others from there.
constexpr uint32_t kCoarseStride = 16;

// Rows of a window become sort keys, so the first window has no more than this.
constexpr int32_t kMaxWindowRows = 1 << 30;
// The stack lives in GM, so what is noted about staged rows is kept this short.
constexpr uint32_t kMaxStagedRows = 16;

}  // namespace ascend_scatter

struct ScatterStrides {
  int64_t input;
  int64_t indices;
  int64_t updates;
};

// An axis of `indices`.
struct ScatterDim {
  int64_t extent;
  ScatterStrides strides;
};

struct ScatterAxisPart {
  int64_t extent;
  int64_t stride;
};

// The call as outer x inner lanes, each a 1-d scatter along `axis`.
struct ScatterTask {
  ascend_scatter::DType dtype;
  ascend_scatter::Reduction reduction;
  bool include_self;
  bool scalar_updates;
  bool wraps;   // A negative index counts from the end of the axis.
  bool scaled;  // Updates are multiplied by alpha first.
  uint32_t index_bytes;
  uint64_t scalar_bits;
  int64_t integer_alpha;
  float float_alpha;
  int32_t target_length;
  ScatterDim axis;
  ScatterDim inner;
  uint32_t outer_rank;
  ScatterDim outer[7];
  // Non-zero if an index counts through several axes of `input` that no one stride describes.
  uint32_t axis_part_count;
  ScatterAxisPart axis_parts[8];
};

// How a box of lanes x positions of one operand sits in UB. DMA bursts run along the side that is
// contiguous in GM, which has pitch 1. Pitch 0 is a broadcast.
struct ScatterPanel {
  bool along_axis;
  uint32_t bursts;  // In a full box.
  uint32_t lane_pitch;
  uint32_t axis_pitch;
  uint32_t bytes;
};

struct ScatterTiles {
  uint32_t tile_lanes;
  uint32_t tile_length;   // Targets a lane.
  uint32_t chunk_length;  // Indices a lane.
  uint32_t tile_buffers;  // With 1, a tile loads only once the one before is stored.
  int64_t lane_groups;
  // A core takes this many neighbouring tiles one after another. `windows` and `tile_count` count
  // such sweeps.
  uint32_t sweep_tiles;
  int64_t windows;
  int64_t parts;  // More than 1 if cores share a tile's indices, each with a private copy of it.
  int64_t part_length;
  int64_t tile_count;
  ScatterPanel input;
  ScatterPanel indices;
  ScatterPanel updates;
  // Bytes of each scratch buffer; 0 where the call needs none.
  uint32_t word_bytes;
  uint32_t mask_bytes;
  uint32_t wide_tile_bytes;
  uint32_t wide_update_bytes;
  uint32_t count_bytes;
  uint32_t touched_bytes;
  uint32_t sum_bytes;
  uint32_t half_bytes;
  uint32_t record_bytes;
  uint32_t coarse_bytes;
  uint32_t row_bytes;
};

// A bucket is one sweep of tiles. Each chunk of a lane's updates has one block of the workspace:
// its indices in descending order, their values in a word or two each, and how many indices reach
// the start of each bucket and the end of the last. Each core's spill area follows the blocks.
struct ScatterBuckets {
  uint32_t chunk_length;
  uint32_t bucket_count;
  uint32_t bucket_length;
  int64_t lane_chunks;
  int64_t chunk_count;
  uint32_t value_bytes;
  uint32_t block_bytes;
  uint32_t table_chunks;  // How many chunks' bounds the second launch fetches at a time.
  int64_t spill_slots;
};

// Each part of each lane has one row of words in the workspace.
struct ScatterPartials {
  int32_t identity_bits;
  uint32_t slice_length;
  int64_t slices;
  uint32_t slice_bytes;
  uint32_t partial_bytes;
};

struct ScatterRows {
  uint32_t group_lanes;  // For the direct strategy, whose rows are single elements.
  uint32_t strip_length;
  uint32_t strip_pitch;
  uint32_t staged_rows;
  uint32_t chunk_length;
  uint32_t hit_capacity;
  uint32_t owners;
  int32_t first_window_rows;
  bool resumable;  // A row may be stored and reloaded between two of its updates.
  bool uniform_updates;
  int64_t strips;
  int64_t unit_count;
  int64_t spill_slots;  // For each core, in the workspace. 0 if one pass is expected to do.
  ScatterPanel indices;
  // Bytes of each scratch buffer; 0 where the call needs none.
  uint32_t record_bytes;
  uint32_t word_bytes;
  uint32_t mask_bytes;
  uint32_t stage_bytes;
  uint32_t wide_stage_bytes;
  uint32_t half_stage_bytes;
  uint32_t carry_bytes;
  uint32_t uniform_bytes;
};

struct ScatterTiling {
  ascend_scatter::Strategy strategy;
  bool second_launch;
  ScatterTask task;
  ScatterTiles tiles;
  ScatterBuckets buckets;
  ScatterPartials partials;
  ScatterRows rows;
};

// For the kernel that turns coordinate tuples into one int32 each.
struct FlattenTiling {
  int64_t tuple_count;
  uint32_t index_bytes;
  uint32_t depth;
  bool wraps;
  int32_t extents[8];
  uint32_t chunk_tuples;
  uint32_t chunk_bytes;
  uint32_t narrowed_bytes;
  uint32_t word_bytes;
};
