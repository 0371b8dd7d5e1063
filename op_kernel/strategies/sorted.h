// The sorted strategy: dense tiles, updated by sorting and searching on the vector unit.
#pragma once

#include "../contract/tiling.h"
#include "../operands.h"
#include "../tiles/dense_feed.h"
#include "../tiles/pipeline.h"
#include "../tiles/sorting_engine.h"
#include "../word_codec.h"

namespace ascend_scatter {

template <typename T>
__aicore__ inline void RunSorted(const Operands& operands, const ScatterTiling& tiling) {
  if constexpr (kFitsWord<T>) TilePipeline<T, SortingEngine<T>, DenseFeed<T>>(tiling).Run(operands);
}

}  // namespace ascend_scatter
