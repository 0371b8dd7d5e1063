// A total is some updates of one row, combined by an earlier launch. This says where totals are in
// the workspace, and how a record names one.
#pragma once

#include "../contract/rows.h"
#include "../numerics/reductions.h"
#include "kernel_operator.h"
#include "row_array.h"
#include "strips.h"

namespace ascend_scatter {

// What a launch does with totals.
enum class Totals : uint8_t { kNone, kWritten, kRead };

// Each element is at least a word, so a 16-bit float still rounds only once.
template <typename T>
constexpr uint32_t kTotalBytes = sizeof(T) < kWordBytes ? kWordBytes : sizeof(T);

// The groups take turns, so their totals of one number lie side by side. A total's positions, if
// any, follow its row. Row 0 of the result is total `number`.
template <typename T>
SCATTER_INLINE RowArray TotalRows(const ScatterTask& task, const RowBatchLayout& batch,
                                  const Strip& strip, GM_ADDR totals, int64_t groups,
                                  int64_t number = 0) {
  const int64_t row = RowLength(task, batch) * kTotalBytes<T>;
  const int64_t bytes = task.finds_positions ? 2 * row : row;
  RowArray array =
      PlainRows(totals + (number * groups + strip.group) * bytes + strip.column * kTotalBytes<T>,
                groups * bytes, strip.length, batch.pitch, kTotalBytes<T>);
  array.positions = array.first + row;
  return array;
}

SCATTER_INLINE int32_t ValueOfTotal(const ScatterTask& task, int32_t number, int32_t count) {
  return ~(NeedsCount(task.reduction) ? number << kTotalCountBits | (count - 1) : number);
}

SCATTER_INLINE int32_t NumberOfTotal(const ScatterTask& task, int32_t value) {
  return NeedsCount(task.reduction) ? ~value >> kTotalCountBits : ~value;
}

// Only if the reduction needs a count.
SCATTER_INLINE int32_t UpdatesInTotal(int32_t value) {
  return (~value & ((1 << kTotalCountBits) - 1)) + 1;
}

// The hits of a list that are totals.
struct TotalHits {
  Words hits;  // Ascending.
  uint32_t count;
  Words values;  // One for every hit of the list.
};

class TotalReader {
 public:
  SCATTER_INLINE void Start(const TotalHits& totals) {
    totals_ = &totals;
    done_ = 0;
    Advance();
  }

  // False if no total is left.
  SCATTER_INLINE bool IsBefore(uint32_t hit) const { return hit_ < hit; }
  SCATTER_INLINE uint32_t hit() const { return hit_; }
  SCATTER_INLINE int32_t Value() const { return totals_->values.GetValue(hit_); }

  SCATTER_INLINE void Advance() {
    hit_ = done_ == totals_->count ? UINT32_MAX
                                   : static_cast<uint32_t>(totals_->hits.GetValue(done_++));
  }

 private:
  const TotalHits* totals_ = nullptr;
  uint32_t done_ = 0;
  uint32_t hit_ = UINT32_MAX;
};

}  // namespace ascend_scatter
