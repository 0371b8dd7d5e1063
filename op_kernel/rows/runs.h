// Hits that are sorted by row, and how the scalar unit goes through them.
#pragma once

#include "../contract/rows.h"
#include "../primitives/buffers.h"
#include "../primitives/integers.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// Reads words in order, two with each scalar load.
struct WordReader {
  Words words;
  uint32_t count;
  uint32_t done;
  uint64_t pair;

  SCATTER_INLINE int32_t Next() {
    const uint32_t place = done++;
    if (place % 2 == 1) return static_cast<int32_t>(pair >> 32U);
    if (done == count) return words.GetValue(place);
    pair = words.ReinterpretCast<uint64_t>().GetValue(place / 2);
    return static_cast<int32_t>(pair);
  }
};

struct Runs {
  Words positions;  // One per hit.
  uint32_t hits;
  Words keys;   // One per run. Its row is `row_of_key_zero - key`, which may wrap.
  Words lasts;  // One per run: the number of its last hit.
  uint32_t count;
  uint32_t row_of_key_zero;
};

// The hits of one run that are in the same batch.
struct RunPart {
  uint32_t run;    // Its place in the batch of results.
  uint32_t first;  // Its place in the batch of updates.
  uint32_t rows;
  bool starts_run;
  bool ends_run;
  int64_t count;  // Of the run's updates up to the end of this part.
};

// Cuts runs into parts. The writer moves the two batches on.
struct RunParts {
  Words positions;
  WordReader lasts;
  bool last_run_goes_on;  // In the next list.
  int64_t count;
  // The next run and the next hit, and the batches that they are in.
  uint32_t run = 0, first_run = 0, end_run = 0;
  uint32_t hit = 0, first_hit = 0, end_hit = 0;
  uint32_t end_of_run = 0;
  uint64_t counted_totals = 0;  // One bit per row of the batch.

  // False when either batch is used up.
  SCATTER_INLINE bool Next(RunPart& part) {
    if (run == end_run || hit == end_hit) return false;
    if (lasts.done == run) end_of_run = static_cast<uint32_t>(lasts.Next()) + 1;
    part = {run - first_run, hit - first_hit, Smaller(end_of_run, end_hit) - hit,
            count == 0,      false,           0};
    count += part.rows;
    if (counted_totals != 0) CountTotals(part);
    part.count = count;
    hit += part.rows;
    if (hit == end_of_run) part.ends_run = ++run != lasts.count || !last_run_goes_on;
    if (part.ends_run) count = 0;
    return true;
  }

  SCATTER_INLINE void CountTotals(const RunPart& part) {
    for (uint32_t row = part.first; row < part.first + part.rows; ++row) {
      if ((counted_totals >> row & 1U) != 0)
        count += ~positions.GetValue(first_hit + row) & ((1 << kTotalCountBits) - 1);
    }
  }
};

}  // namespace ascend_scatter
