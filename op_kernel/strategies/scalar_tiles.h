// The kernel of the batched and split strategies: tiles whose hits the scalar unit applies.
#pragma once

#include "../contract/strategies/scalar_tiles.h"
#include "../tiles/pipeline.h"
#include "../tiles/scalar_updater.h"

namespace ascend_scatter {

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const ScalarTilesTiling& tiling) {
  RunGrid<T, ScalarUpdater<T>>(operands, tiling);
}

}  // namespace ascend_scatter
