// The batched and split strategies: tiles whose hits the scalar unit applies.
#pragma once

#include "../contract/tiling.h"
#include "../operands.h"
#include "../tiles/dense_feed.h"
#include "../tiles/pipeline.h"
#include "../tiles/scalar_engine.h"

namespace ascend_scatter {

template <typename T>
__aicore__ inline void RunScalarTiles(const Operands& operands, const ScatterTiling& tiling) {
  TilePipeline<T, ScalarEngine<T>, DenseFeed<T>>(tiling).Run(operands);
}

}  // namespace ascend_scatter
