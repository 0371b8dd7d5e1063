// How the host describes UB to a kernel: the size of a buffer, and where data lies inside one.
#pragma once

#include <cstdint>

namespace ascend_scatter {

constexpr uint32_t kBlockBytes = 32;
constexpr uint32_t kWordBytes = 4;
constexpr uint32_t kBlockWords = kBlockBytes / kWordBytes;
constexpr uint32_t kRepeatWords = 64;

// One repeat of Sort32 sorts this many records. A record is a key and a payload.
constexpr uint32_t kSortRepeat = 32;
constexpr uint32_t kRecordWords = 2;
constexpr uint32_t kMergeWays = 4;
// The sort unit puts the largest float first. These keys are negative normal floats, so as integers
// they end in ascending order, with the padding last.
constexpr int32_t kFirstKey = INT32_MIN + (1 << 24);
constexpr int32_t kPaddingKey = -(1 << 24);

// An array in planes has words 0, 8, 16, ... first, then words 1, 9, 17, ..., and so on. A vector
// operand must start on a block, and in this order a word's neighbour is one whole plane away.
constexpr uint32_t kPlanes = 8;
// One step of a transposition moves this many words.
constexpr uint32_t kTransposedWords = 128;
// With a multiple of this many words, all planes would start in one bank group, and a transposition
// would take 8 times as long. Such planes get one more step.
constexpr uint32_t kConflictingWords = 1024;

// An array of the run reducer has a multiple of this many words, so that its mask has whole blocks.
constexpr uint32_t kArrayMultiple = 256;
constexpr uint32_t kRunMasks = 3;

}  // namespace ascend_scatter

// Each kernel lists its buffers once, in a struct that holds nothing but these. The host sizes
// them and adds them up, and the kernel allocates each one. A buffer of 0 blocks is not needed.
struct UbBuffer {
  uint16_t blocks;
};

// DMA fills or empties one buffer while the other is worked on. Without a second, they take turns.
struct UbDoubleBuffer {
  UbBuffer first;
  UbBuffer second;
};

// Sorting moves records back and forth between two buffers of equal size.
struct SortBuffers {
  UbBuffer input;
  UbBuffer spare;
};

struct RunReducerBuffers {
  SortBuffers sort;
  UbBuffer pairs;    // Only if a value is a pair of words: as much as both sort buffers.
  UbBuffer offsets;  // For one plane, or more.
  UbBuffer masks;    // Each has a whole number of repeats.
};

// Two arrays of words and a bit mask, which any step may overwrite.
struct ScratchBuffers {
  UbBuffer first;
  UbBuffer second;
  UbBuffer mask;
};

// Where a piece of an operand, some lanes by some positions, lies in its buffer. DMA bursts run
// along the side that is contiguous in GM.
struct UbLayout {
  uint32_t burst_pitch : 28;  // In elements, from the start of one burst to the start of the next.
  bool bursts_along_axis : 1;
  bool one_burst : 1;
  // A side with stride 0 in GM is held once.
  bool same_for_all_lanes : 1;
  bool same_for_all_positions : 1;
};

namespace ascend_scatter {

// A longer pitch would not fit UB. Masking with this tells the compiler that a pitch fits its
// field.
constexpr uint32_t kPitchMask = (1U << 28U) - 1;

}  // namespace ascend_scatter

struct IndexChunk {
  UbLayout layout;
  uint16_t length;  // Positions per lane.
  uint16_t slots;   // Indices and padding, in whole repeats.
};
