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
SCATTER_INLINE bool TryWindow(Source& source, HitList& hits, Writer& writer, const Interval& window,
                              bool may_store_early) {
  hits.Reset(window);
  for (source.BeginScan(); !source.ScanDone();) {
    const int32_t first_position = source.FirstPosition();
    const Candidates candidates = source.Next();
    if (!hits.MakeRoomFor(candidates.count)) {
      // If the window is a single row, its run can stay open in UB.
      if (!may_store_early && window.first != window.last) return false;
      writer.PushAll(hits);
      if (may_store_early) writer.Flush();
      hits.Reset(window);
    }
    hits.Append(candidates, first_position);
  }
  writer.PushAll(hits);
  writer.Flush();
  return true;
}

// A window halves when its hits overflow the list, and doubles when they are few. It doubles only
// after as many rows are done, so it spans at most two thirds of 2^31 rows, and its rows are still
// valid sort keys.
template <typename Source, typename Writer>
SCATTER_INLINE void UpdateAllWindows(Source& source, HitList& hits, Writer& writer,
                                     const Interval& rows, const RowWindows& windows) {
  int64_t width = windows.first_width;
  for (int64_t first = rows.first; first <= rows.last;) {
    width = Smaller(width, rows.last - first + 1);
    const Interval window = {static_cast<int32_t>(first), static_cast<int32_t>(first + width - 1)};
    if (!TryWindow(source, hits, writer, window, windows.may_store_early)) {
      width /= 2;
      continue;
    }
    first += width;
    if (hits.count() < hits.capacity() / 4) width *= 2;
  }
}

}  // namespace ascend_scatter
