// The buffers and the cycles of holding a tile and its updates as words.
#pragma once

#include <algorithm>

#include "op_host/core/numerics/word_codec.h"
#include "op_host/core/tiles/tile.h"

namespace ascend_scatter {

inline WordTileBuffers WordTileBuffersFor(const TileShape& shape) {
  const Problem& problem = shape.problem;
  const bool converts = problem.element_bytes() < kWordBytes;
  WordTileBuffers buffers{};
  buffers.halves = HalvesBufferFor(problem, std::max(shape.targets.slots, shape.updates.slots));
  if (converts) buffers.tile = BufferOfWords(shape.targets.slots);
  if (converts || problem.task.scaled) buffers.updates = BufferOfWords(shape.updates.slots);
  return buffers;
}

inline double WordTileCycles(const TileShape& shape) {
  const double slots = Real(shape.targets.slots);
  return ToWordsCycles(shape.problem, slots) + ToElementsCycles(shape.problem, slots);
}

}  // namespace ascend_scatter
