// The buffers and the cycles of holding a tile and its updates as words.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "op_host/core/numerics/word_codec.h"
#include "op_host/core/tiles/tile.h"

namespace ascend_scatter {

// Why an updater that works on words cannot take the problem.
inline std::optional<std::string_view> WordTileObstacle(const Problem& problem) {
  if (problem.element_bytes() > kWordBytes) return "the vector unit has no 64-bit arithmetic";
  if (problem.counts_updates())
    return "it does not count updates, for a mean or to drop old values";
  return std::nullopt;
}

inline WordTileBuffers WordTileBuffersFor(const TileShape& shape) {
  const Problem& problem = shape.problem;
  const bool converts = problem.element_bytes() < kWordBytes;
  WordTileBuffers buffers{};
  buffers.halves = HalvesBufferFor(problem, std::max(shape.targets.slots, shape.updates.slots));
  if (converts || shape.tile_buffers == 0) buffers.tile = BufferOfWords(shape.targets.slots);
  if (converts || problem.task.scaled) buffers.updates = BufferOfWords(shape.updates.slots);
  return buffers;
}

inline double WordTileCycles(const TileShape& shape) {
  const double slots = Real(shape.targets.slots);
  if (shape.tile_buffers == 0) return OneInputCycles(slots);
  return ToWordsCycles(shape.problem, slots) + ToElementsCycles(shape.problem, slots);
}

}  // namespace ascend_scatter
