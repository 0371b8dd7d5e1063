// Sizing and pricing the tile pipeline, whichever engine applies its chunks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "op_host/core/integers.h"
#include "op_host/core/panel.h"
#include "op_host/core/plan.h"
#include "op_host/core/platform.h"
#include "op_host/core/problem.h"

namespace ascend_scatter {

// The largest tile that fits leaves little room for indices, so a few smaller ones are tried too.
inline constexpr int kTileCandidates = 6;

inline constexpr std::string_view kNoSingleStride =
    "the indexed axes of the target have no single stride";

struct TileShape {
  const ScatterTask* task;
  ScatterTiles tiles;
  PanelPlan input;
  PanelPlan indices;
  PanelPlan updates;

  // In a full chunk, if indices are spread evenly along the axis.
  double Hits() const {
    return Real(int64_t{tiles.tile_lanes} * tiles.chunk_length) * tiles.tile_length /
           task->target_length;
  }
};

struct TileEngine {
  int64_t most_chunk_slots;
  // Sizes the engine's buffers in `tiles` and returns their total, or nothing if it cannot work on
  // this shape.
  std::optional<int64_t> (*size)(TileShape&);
  double (*set_up_cycles)(const TileShape&);
  double (*tile_cycles)(const TileShape&);
  double (*chunk_cycles)(const TileShape&);
};

struct TileChoice {
  int64_t lanes;
  int64_t length;
  int64_t parts = 1;
  // Whether the next tile loads while this one is worked on, which halves the room for it.
  bool overlaps_tiles = true;
  int64_t sweep_tiles = 1;
};

// The grid of tiles and the input's panel, with no chunk yet.
std::optional<TileShape> CutTiles(const ScatterTask& task, const Platform& platform,
                                  const TileChoice& choice);

// The pipeline's buffers and the engine's.
std::optional<int64_t> SizeTiles(TileShape& shape, const TileEngine& engine);

// Nothing if the tile does not fit UB or cannot be reached by DMA.
std::optional<Plan> PlanTiles(const ScatterTask& task, const Platform& platform,
                              const TileEngine& engine, const TileChoice& choice);

// Tries tiles that hold the whole axis of a multiple of `lane_grain` lanes.
Offer PlanWholeAxis(const Problem& problem, const Platform& platform, const TileEngine& engine,
                    int64_t lane_grain = 1);

// One task for each axis that could be the inner one.
std::vector<ScatterTask> TileTasks(const Problem& problem);

// At least `pieces`, and as many more as fit in the same number of rounds over the cores, when each
// of `copies` things is cut into that many.
int64_t FillRounds(int64_t pieces, int64_t copies, const Platform& platform);

// Tile lengths for `groups` groups of `lanes` lanes, from the longest that might fit downwards.
// Stops once `try_length` has accepted kTileCandidates.
template <typename Try>
void ForEachWindowLength(const ScatterTask& task, const Platform& platform, int64_t lanes,
                         Try try_length) {
  const int64_t groups = OuterCount(task) * CeilDiv(task.inner.extent, lanes);
  // Windows start on a block of GM where the lane does.
  const int64_t grain = task.axis.strides.input == 1 ? kBlockBytes / ElementBytes(task) : 1;
  const int64_t grains = CeilDiv(task.target_length, grain);
  const int64_t most_grains = platform.ub_bytes / (lanes * grain * ElementBytes(task));
  int64_t length = std::min(CeilDiv(grains, 2), most_grains);
  for (int found = 0; length > 0 && found < kTileCandidates; length = length * 4 / 5) {
    length = CeilDiv(grains, FillRounds(CeilDiv(grains, length), groups, platform));
    if (length == grains) return;
    found += try_length(length * grain) ? 1 : 0;
  }
}

}  // namespace ascend_scatter
