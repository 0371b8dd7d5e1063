// Sorting records stably on the vector unit, with the largest float first, and searching keys.
// Sort32 and MrgSort set no vector mask, and no manual says that they ignore it. So it is made
// full.
#pragma once

#include "buffers.h"
#include "integers.h"
#include "kernel_operator.h"
#include "planes.h"
#include "sync.h"
#include "word_ops.h"

namespace ascend_scatter {

// Sorted lists of records that follow each other. Each starts on a block.
struct SortedLists {
  uint32_t count;
  Words ends;
};

class Sorter {
 public:
  // Construct this before allocating any other buffer, since Sort32 wants 256-byte alignment.
  SCATTER_INLINE explicit Sorter(const SortBuffers& buffers)
      : input_(Allocate<int32_t>(buffers.input), WordsIn(buffers.input) / kRecordWords),
        spare_(Allocate<int32_t>(buffers.spare), input_.length) {}

  // The caller writes the keys into the first array of this, and the payloads into the second.
  SCATTER_INLINE const PairArea& input() const { return input_; }
  SCATTER_INLINE const PairArea& Other(const PairArea& area) const {
    return &area == &input_ ? spare_ : input_;
  }

  // Sorts each of `sections` by itself. The caller has padded them to whole repeats. Returns the
  // area that the records end in.
  SCATTER_INLINE const PairArea& Sort(uint32_t count, uint32_t sections = 1) const {
    const uint32_t repeats = RoundUpTo(count, kSortRepeat) / kSortRepeat;
    AscendC::ResetMask();
    AscendC::Sort32(AsFloats(spare_.words), AsFloats(input_.first()), AsUnsigned(input_.second()),
                    Signed(repeats));
    VectorBarrier();
    return MergeAll(spare_, {nullptr, repeats / sections, sections, 0, 1});
  }

  // The same for an input that is made of sorted lists, with at most 4096 records in all.
  SCATTER_INLINE const PairArea& Merge(uint32_t count, const SortedLists& lists) const {
    Zip(input_.words, input_.first(), input_.second(), count, spare_);
    AscendC::ResetMask();  // Today's callers leave it full anyway.
    return MergeAll(input_, {&lists.ends, lists.count, 1, 0, 1});
  }

 private:
  // The lists that one pass reads. The first pass has joined `joined` of the original lists to
  // others. Each later pass has made them four times as long, and `span` is the product.
  struct Pass {
    const Words* ends;  // Null if each original list is one repeat of Sort32.
    uint32_t original_lists;
    uint32_t sections;
    uint32_t joined;
    uint32_t span;

    // Of any list but the first.
    SCATTER_INLINE uint32_t Start(uint32_t list) const {
      const uint32_t original = Smaller(kMergeWays * list * span, list * span + joined);
      if (ends == nullptr) return original * kSortRepeat;
      return static_cast<uint32_t>(ends->GetValue(original - 1));
    }
  };

  // A pass costs the same per record however many lists it merges. So the first one merges only
  // as many as it takes to leave a power of 4, and copies the others.
  SCATTER_NOINLINE const PairArea& MergeAll(const PairArea& first, Pass pass) const {
    const PairArea* from = &first;
    for (uint32_t lists = pass.original_lists; lists > 1; from = &Other(*from)) {
      uint32_t left = 1;
      while (left * kMergeWays < lists) left *= kMergeWays;
      for (uint32_t section = 0; section < pass.sections; ++section) {
        const uint32_t start = section * pass.original_lists * kSortRepeat * kRecordWords;
        MergeSome(AsFloats(Other(*from).words[start]), AsFloats(from->words[start]), pass, lists,
                  left);
      }
      VectorBarrier();
      if (pass.joined != 0) pass.span *= kMergeWays;
      if (pass.joined == 0) pass.joined = lists - left;
      lists = left;
    }
    return *from;
  }

  static SCATTER_INLINE void MergeSome(const LocalTensor<float>& to, const LocalTensor<float>& from,
                                       const Pass& pass, uint32_t lists, uint32_t left) {
    uint32_t done = 0;
    uint32_t start = 0;
    for (uint32_t to_join = lists - left; to_join > 0;) {
      const uint32_t ways = Smaller(to_join + 1, uint32_t{kMergeWays});
      uint32_t starts[kMergeWays] = {};
      uint16_t lengths[kMergeWays] = {};
      for (uint32_t way = 0; way < ways; ++way) {
        starts[way] = start * kRecordWords;
        lengths[way] = static_cast<uint16_t>(pass.Start(++done) - start);
        start += lengths[way];
      }
      // One instruction also takes the merges that follow, while all their lists are as long. A
      // list of whole repeats is never longer than the one before it.
      uint16_t repeats = 1;
      for (to_join -= ways - 1; pass.ends == nullptr && to_join >= kMergeWays - 1 &&
                                pass.Start(done + kMergeWays) == start + kMergeWays * lengths[0];
           to_join -= kMergeWays - 1, ++repeats) {
        done += kMergeWays;
        start += kMergeWays * lengths[0];
      }
      AscendC::MrgSort(
          to[starts[0]],
          AscendC::MrgSortSrcList<float>(from[starts[0]], from[starts[1]], from[starts[2]],
                                         from[starts[3]]),
          AscendC::MrgSort4Info(lengths, false, static_cast<uint16_t>((1U << ways) - 1), repeats));
    }
    if (done == lists) return;
    AscendC::DataCopy(to[start * kRecordWords], from[start * kRecordWords],
                      (pass.Start(lists) - start) * kRecordWords);
  }

  PairArea input_;
  PairArea spare_;
};

// A binary search for `count` limits at once. Finds how many bytes of the ascending keys are below
// each limit.
static SCATTER_NOINLINE void FindBytesBelow(const Words& bytes, const Words& limits, uint32_t count,
                                            const Words& keys, uint32_t key_count,
                                            const Words& scratch) {
  Fill(bytes, 0, count);
  for (uint32_t answers = key_count + 1; answers > 1; answers -= answers / 2) {
    const uint32_t step = answers / 2 * kWordBytes;
    GatherWords(scratch, keys, bytes, step - kWordBytes, count);
    SubtractWords(scratch, scratch, limits, count);
    ShiftDown(scratch, scratch, 31, count);
    Scale(scratch, scratch, step, count);
    AddWords(bytes, bytes, scratch, count);
  }
}

}  // namespace ascend_scatter
