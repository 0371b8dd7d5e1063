// The sorted strategy, for dense updates: tiles that the vector unit updates by sorting.
#pragma once

#include "../contract/strategies/sorted.h"
#include "../tiles/pipeline.h"
#include "../tiles/sorting_updater.h"

namespace ascend_scatter {

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const SortedTiling& tiling) {
  RunGrid<T, SortingUpdater<T>>(operands, tiling);
}

}  // namespace ascend_scatter
