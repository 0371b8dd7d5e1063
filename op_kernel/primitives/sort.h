// Sorting records on the vector unit, descending and stably, and searching the result.
#pragma once

#include "buffers.h"
#include "integers.h"
#include "kernel_operator.h"
#include "sync.h"
#include "word_ops.h"

namespace ascend_scatter {

// Room for records, or for their keys followed by their payloads.
struct SortArea {
  Words keys;
  Words payloads;
};

// Fills one block with a key that is above every real one. The caller adds the barrier.
SCATTER_INLINE void WriteSentinels(const Words& keys) {
  AscendC::Duplicate(keys, int32_t{kMaxKey}, Signed(kBlockWords));
}

class Sorter {
 public:
  // Construct this before allocating any other buffer, since Sort32 wants 256-byte alignment.
  SCATTER_INLINE explicit Sorter(const SortBuffers& buffers)
      : input_(AllocateArea(buffers.input)), spare_(AllocateArea(buffers.spare)) {}

  SCATTER_INLINE const SortArea& input() const { return input_; }
  SCATTER_INLINE const SortArea& spare() const { return spare_; }

  // Call this before writing `count` records. It pads the rest of their last group.
  SCATTER_INLINE void PadLastGroup(uint32_t count) const {
    const uint32_t start = RoundUpTo(count, kSortGroup) - kSortGroup;
    AscendC::Duplicate(input_.keys[start], 0, Signed(kSortGroup));
    Fill(input_.payloads[start], 0, kSortGroup);
  }

  // Returns the area that the records end in.
  SCATTER_NOINLINE const SortArea& Sort(uint32_t count) const {
    const uint32_t total = RoundUpTo(count, kSortGroup);
    const SortArea* from = &spare_;
    AscendC::Sort32(AsFloats(spare_.keys), AsFloats(input_.keys), AsUnsigned(input_.payloads),
                    Signed(total / kSortGroup));
    VectorBarrier();
    for (uint32_t length = kSortGroup; length < total; length *= kMergeWays) {
      const SortArea* to = &Other(*from);
      for (uint32_t first = 0; first < total; first += kMergeWays * length) {
        Merge(AsFloats(to->keys)[first * kRecordWords], AsFloats(from->keys)[first * kRecordWords],
              length, total - first);
      }
      VectorBarrier();
      from = to;
    }
    return *from;
  }

  SCATTER_INLINE const SortArea& Other(const SortArea& area) const {
    return &area == &input_ ? spare_ : input_;
  }

  // Splits sorted records into an array of keys and one of payloads, in the other area. The keys
  // come after a block of sentinels, and padding follows them. `ramp` holds 0, 1, 2, ..., and
  // `offsets` is overwritten.
  SCATTER_INLINE void Unzip(const SortArea& records, uint32_t count, const Words& ramp,
                            const Words& offsets) const {
    const SortArea& arrays = Other(records);
    WriteSentinels(arrays.keys);
    AscendC::Duplicate(arrays.keys[kBlockWords + count / kBlockWords * kBlockWords], 0,
                       Signed(kBlockWords));
    Scale(offsets, ramp, kRecordWords * kWordBytes, count);
    AscendC::Gather(arrays.keys[kBlockWords], records.keys, AsUnsigned(offsets), 0, count);
    GatherWords(arrays.payloads, records.keys, offsets, kWordBytes, count);
  }

 private:
  static SCATTER_INLINE SortArea AllocateArea(UbBuffer size) {
    const Words words = Allocate<int32_t>(size);
    return {words, words[WordsIn(size) / kRecordWords]};
  }

  // Merges up to four sorted lists of `length` records, out of the `available` that follow.
  static SCATTER_INLINE void Merge(const LocalTensor<float>& to, const LocalTensor<float>& from,
                                   uint32_t length, uint32_t available) {
    if (available <= length) {
      AscendC::DataCopy(to, from, available * kRecordWords);
      return;
    }
    uint16_t lengths[kMergeWays] = {};
    uint32_t starts[kMergeWays] = {};
    uint32_t lists = 0;
    for (; lists < kMergeWays && lists * length < available; ++lists) {
      lengths[lists] = static_cast<uint16_t>(Smaller(length, available - lists * length));
      starts[lists] = lists * length * kRecordWords;
    }
    const AscendC::MrgSortSrcList<float> sources(from, from[starts[1]], from[starts[2]],
                                                 from[starts[3]]);
    const auto valid_bits = static_cast<uint16_t>((1U << lists) - 1);
    AscendC::MrgSort(to, sources, AscendC::MrgSort4Info(lengths, false, valid_bits, 1));
  }

  SortArea input_;
  SortArea spare_;
};

struct DescendingKeys {
  Words keys;
  uint32_t count;
};

// A binary search for every target at once. Moves each byte offset in `places` forward, by fewer
// than `reach` keys, to the last key that is at least its target; it stays put if there is none.
static SCATTER_NOINLINE void FindLastAtLeast(const Words& places, const Words& targets,
                                             uint32_t count, const DescendingKeys& list,
                                             uint32_t reach, const Scratch& scratch) {
  uint32_t step = 1;
  while (step < Smaller(reach, list.count)) step *= 2;
  for (step /= 2; step > 0; step /= 2) {
    Offset(scratch.first, places, Signed(step * kWordBytes), count);
    AtMost(scratch.first, Signed((list.count - 1) * kWordBytes), count);
    GatherWords(scratch.second, list.keys, scratch.first, 0, count);
    MarkKeys(scratch.mask, scratch.second, AscendC::CMPMODE::GE, targets, count);
    ReplaceMarked(places, scratch.mask, scratch.first, count);
  }
}

}  // namespace ascend_scatter
