// Tiling data and buffers of the parts in rows/.
#pragma once

#include <cstdint>

#include "ub.h"

namespace ascend_scatter {

// The rows of a window become sort keys, so the first window has no more than this.
constexpr int32_t kMaxWindowRows = 1 << 30;
// A run's rows are the repeats of one vector instruction, which takes at most 255.
constexpr uint32_t kMaxBatchRows = 254;
// The longest pitch that fits its field.
constexpr uint32_t kMaxPitch = (1U << 13U) - 1;
// A vector instruction steps from row to row by at most 255 blocks. The weights of a row's heads
// take a block each, in whole eights.
constexpr uint32_t kMaxPitchWords = 248 * kBlockWords;
// A record's value is the position of its update, or the complement of a total's number. If the
// reduction needs a count, these low bits of that number say how many updates the total holds,
// less 1.
constexpr uint32_t kTotalCountBits = 12;
// For int64 on the vector unit: a ramp, two arrays of scratch and a mask, of equal size.
constexpr uint32_t kPairScratchArrays = 4;

}  // namespace ascend_scatter

// A row that is not contiguous may consist of equal pieces: single elements along the first lane
// axis, or all of that axis along the second. In UB each piece starts on a block.
struct RowPieces {
  uint8_t length;  // 0 if the row is not in pieces.
  uint8_t pitch;
};

// The rows that are in UB together. A row is cut into strips of `pitch` elements. One scalar load
// reads the numbers of two rows, so a batch of an even number of rows is quicker.
struct RowBatchLayout {
  uint16_t pitch : 13;
  bool spans_lanes : 1;      // A row is all lanes along the inner axis, and not one element.
  bool uniform_updates : 1;  // Every element of every update has the same value.
  bool on_scalar_unit : 1;   // The scalar unit combines the rows.
  uint8_t rows;              // Of a batch of updates.
  uint8_t result_rows;       // Of a batch of results. It is no more than `rows`.
  RowPieces pieces;
};

struct HitListBuffers {
  SortBuffers sort;
  UbBuffer ramp;
  UbBuffer scratch;
  UbBuffer mask;
  UbBuffer pairs;  // Only with weights: two arrays, each as long as the list.
};

// For one chunk of a call that gathers. With weights, the first two have two arrays each.
struct SourceBuffers {
  UbBuffer table;
  UbBuffer spare;
  UbBuffer mask;
};

struct RowWeigherBuffers {
  UbBuffer heads;   // For each row of a batch, the weights of its heads.
  UbBuffer blocks;  // One for each weight of a batch.
};

// A batch of updates and one of totals, in the form in which they are combined.
struct RowReducerBuffers {
  UbBuffer updates;
  UbBuffer totals;
  UbBuffer scratch;
};

struct RowWriterBuffers {
  UbDoubleBuffer updates;
  UbDoubleBuffer results;  // Their positions, if any, follow the batch.
  RowReducerBuffers reducer;
  UbBuffer locator;  // Two batches of words with one more row each, two repeats, and a mask.
  RowWeigherBuffers weigher;
};
