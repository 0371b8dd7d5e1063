// The bucketed strategy, for lanes of many tiles. Updates are grouped by where they go, once, so
// that a tile no longer scans all of its lane's indices.
#pragma once

#include "../contract/tiling.h"
#include "../element.h"
#include "../operands.h"
#include "../tiles/pipeline.h"
#include "../tiles/scalar_engine.h"
#include "bucketed/bucket_writer.h"
#include "bucketed/segment_feed.h"

namespace ascend_scatter {

template <typename T>
__aicore__ inline void RunBucketed(const Operands& operands, const ScatterTiling& tiling) {
  if (tiling.second_launch) {
    TilePipeline<T, ScalarEngine<T>, SegmentFeed>(tiling).Run(operands);
  } else if constexpr (Element<T>::kIsInteger) {
    BucketWriter<T>(tiling).Run(operands);
  }
}

}  // namespace ascend_scatter
