// Applies a core's hits, one window of rows at a time. Each window scans all of the core's
// candidates again, and collects those within it in the hit list.
#pragma once

#include "../contract/rows.h"
#include "../primitives/indices.h"
#include "hit_list.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// Writes nothing and returns false if the hits overflow the list and no row may be left half done.
template <typename Source, typename Writer>
SCATTER_INLINE bool TryWindow(Source& source, HitList& hits, Writer& writer,
                              const Interval& window) {
  source.BeginScan();
  Candidates candidates = {};
  for (bool fits = false; !fits;) {
    hits.Reset(window);
    for (;; candidates = source.Next()) {
      fits = hits.Append(candidates);
      if (!fits || source.ScanDone()) break;
    }
    // Only if the window is a single row can its run stay open in UB.
    const bool stays_open = !fits && !writer.MayStoreEarly();
    if (stays_open && window.first != window.last) return false;
    writer.Write(hits.SortIntoRuns(writer.WantedHits()), stays_open);
  }
  return true;
}

// A window halves when its hits overflow the list, and doubles when they are few. It doubles only
// after as many rows are done, so it spans at most two thirds of 2^31 rows, and its rows are still
// valid sort keys.
template <typename Source, typename Writer>
SCATTER_INLINE void UpdateAllWindows(Source& source, HitList& hits, Writer& writer,
                                     const Interval& rows, int64_t width) {
  for (int64_t first = rows.first; first <= rows.last;) {
    width = Smaller(width, rows.last - first + 1);
    const Interval window = {static_cast<int32_t>(first), static_cast<int32_t>(first + width - 1)};
    if (!TryWindow(source, hits, writer, window)) {
      width /= 2;
      continue;
    }
    first += width;
    if (hits.IsMostlyEmpty()) width *= 2;
  }
}

}  // namespace ascend_scatter
