// The buffers and the cycles of each tile engine that more than one strategy uses.
#pragma once

#include <optional>
#include <string_view>

#include "op_host/core/problem.h"
#include "op_host/core/tiles.h"

namespace ascend_scatter {

extern const TileEngine kScalarEngine;
extern const TileEngine kSortingEngine;

// Why an engine that works on words, or the sorting one, cannot take the problem.
std::optional<std::string_view> WordEngineObstacle(const Problem& problem);
std::optional<std::string_view> SortingEngineObstacle(const Problem& problem);

double ScalarCyclesPerHit(const ScatterTask& task);

// The buffers that hold a tile and its updates as words. Returns their total.
int64_t SizeWordTile(TileShape& shape);
double WordTileCycles(const TileShape& shape);

}  // namespace ascend_scatter
