// The scalar strategy: tiles whose hits the scalar unit applies. It needs no sort instruction.
#pragma once

#include "../contract/strategies/scalar.h"
#include "../tiles/pipeline.h"
#include "../tiles/scalar_updater.h"

namespace ascend_scatter {

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const ScalarTiling& tiling) {
  RunGrid<T, ScalarUpdater<T>>(operands, tiling);
}

}  // namespace ascend_scatter
