// The buffers and the cycles of applying a chunk by sorting and searching.
#pragma once

#include <optional>
#include <string_view>

#include "op_host/core/tiles/tile.h"

namespace ascend_scatter {

extern const UpdaterModel kSortingUpdater;

// Why it cannot take the problem.
std::optional<std::string_view> SortingUpdaterObstacle(const Problem& problem);
SortingUpdaterBuffers SortingUpdaterBuffersFor(const TileShape& shape);

}  // namespace ascend_scatter
