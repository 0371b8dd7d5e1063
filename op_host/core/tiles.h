// Sizing and pricing one choice of tile for the tiled kernel.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "op_host/core/plan.h"
#include "op_host/core/platform.h"
#include "op_host/core/problem.h"

namespace ascend_scatter {

// The largest tile that fits leaves little room for indices, so a few smaller ones are tried too.
inline constexpr int kTileCandidates = 4;

inline constexpr const char* kNoSingleStride =
    "the indexed axes of the target have no single stride";

// Nothing if the tile does not fit UB or cannot be reached by DMA.
std::optional<Plan> PlanTiles(const ScatterTask& task, const Platform& platform, int64_t tile_lanes,
                              int64_t tile_length);

// One task for each axis that could be the inner one.
std::vector<ScatterTask> TileTasks(const Problem& problem);

// At least `pieces`, and as many more as fit in the same number of rounds over the cores, when each
// of `copies` things is cut into that many.
int64_t FillRounds(int64_t pieces, int64_t copies, const Platform& platform);

}  // namespace ascend_scatter
