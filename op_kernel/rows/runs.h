// Hits that are sorted by row, and how the scalar unit goes through them.
//
// An example with batches of 4 updates and of 2 results. A part is the hits of one run that are in
// the same batch of updates.
//
//   hit                   0  1  2  3 | 4  5  6
//   its row               3  3  5  5 | 5  5  8
//
//   rows                  3  5 | 8                 One for each run.
//   lasts                 1  5 | 6
//   parts                 0 and 1;  2 and 3;  4 and 5;  6
#pragma once

#include "../contract/rows.h"
#include "../primitives/buffers.h"
#include "../primitives/integers.h"
#include "../primitives/word_ops.h"
#include "kernel_operator.h"
#include "totals.h"

namespace ascend_scatter {

// For each run, the number of its last hit. These have 16 bits, so that a scalar load reads four.
using Lasts = LocalTensor<uint64_t>;

// A reader looks one run ahead, so padding follows. Pipe S may read the result at once.
SCATTER_INLINE Lasts PackLasts(const Words& packed, const Words& lasts, uint32_t count) {
  Fill(packed, 0, count / 2 + 2);
  ConvertExactly(packed.ReinterpretCast<int16_t>(), lasts, count);
  Order<HardEvent::V_S>();
  return packed.ReinterpretCast<uint64_t>();
}

struct Runs {
  Words positions;  // One per hit. That of a total is 0.
  uint32_t hits = 0;
  Words rows;  // One per run.
  Lasts lasts;
  uint32_t count = 0;
  bool consecutive = false;  // Each position is the one before it plus 1.
  TotalHits totals = {};
  Words weights = {};  // One per hit, if the call has weights.
};

class RunLengths {
 public:
  SCATTER_INLINE void Start(const Lasts& lasts) {
    lasts_ = lasts;
    done_ = end_ = 0;
  }

  // Past the last run, the result means nothing.
  SCATTER_INLINE uint32_t Next() {
    four_ = done_ % 4 == 0 ? lasts_.GetValue(done_ / 4) : four_ >> 16U;
    ++done_;
    const uint32_t start = end_;
    end_ = static_cast<uint16_t>(four_) + 1U;
    return end_ - start;
  }

  // The hit after the run that Next has read.
  SCATTER_INLINE uint32_t end() const { return end_; }

 private:
  Lasts lasts_;
  uint32_t done_ = 0;
  uint32_t end_ = 0;
  uint64_t four_ = 0;
};

struct RunPart {
  uint32_t run;    // Its place in the batch of results.
  uint32_t first;  // Its place in the batch of updates.
  uint32_t rows;
  bool starts_run;
  bool ends_run;
};

// The runs or the hits that are in a batch, and how many of them are combined.
struct BatchRange {
  uint32_t first = 0;
  uint32_t count = 0;
  uint32_t done = 0;

  SCATTER_INLINE void MoveOn(uint32_t next_count) { *this = {first + count, next_count, 0}; }
};

// Cuts runs into parts. The writer moves the two batches on.
struct RunParts {
  BatchRange runs;
  BatchRange hits;
  bool in_run;              // The next part goes on with a run.
  bool stays_open = false;  // The batch of results has one run, which goes on in the next list.
  RunLengths lengths;
  uint32_t left_in_run;

  SCATTER_INLINE RunParts(const Lasts& lasts, bool first_goes_on) : in_run(first_goes_on) {
    lengths.Start(lasts);
    left_in_run = lengths.Next();
  }

  // False when either batch is used up.
  SCATTER_INLINE bool Next(RunPart& part) {
    if (runs.done == runs.count || hits.done == hits.count) return false;
    const uint32_t rows = Smaller(left_in_run, hits.count - hits.done);
    left_in_run -= rows;
    part = {runs.done, hits.done, rows, !in_run, left_in_run == 0 && !stays_open};
    hits.done += rows;
    in_run = !part.ends_run;
    if (left_in_run == 0) {
      ++runs.done;
      left_in_run = lengths.Next();
    }
    return true;
  }
};

// Says by how much each run's sum is divided.
class RunCounter {
 public:
  SCATTER_INLINE explicit RunCounter(bool include_self)
      : old_values_(include_self ? 1 : 0), carried_(old_values_) {}

  SCATTER_INLINE void Start(const Runs& runs) {
    lengths_.Start(runs.lasts);
    totals_.Start(runs.totals);
  }

  SCATTER_INLINE int64_t Next() {
    int64_t count = carried_ + lengths_.Next();
    for (; totals_.IsBefore(lengths_.end()); totals_.Advance())
      count += UpdatesInTotal(totals_.Value()) - 1;
    carried_ = old_values_;
    return count;
  }

  // The next run goes on in the next list.
  SCATTER_INLINE void Carry() { carried_ = Next(); }

 private:
  int64_t old_values_;
  int64_t carried_;
  RunLengths lengths_;
  TotalReader totals_;
};

}  // namespace ascend_scatter
