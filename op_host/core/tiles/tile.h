// A candidate for the size of tiles and chunks, and what the planner must know about an updater.
#pragma once

#include <cstdint>
#include <optional>

#include "op_host/core/planner/problem.h"
#include "op_host/core/primitives/buffers.h"
#include "op_host/core/primitives/layout.h"
#include "op_kernel/contract/tiles.h"

namespace ascend_scatter {

struct TileShape {
  Problem problem;
  int64_t lanes;
  int64_t length;
  int64_t tile_count;
  int tile_buffers;
  LayoutPlan targets;
  int64_t chunk_length = 0;
  LayoutPlan indices = {};
  LayoutPlan updates = {};

  int64_t windows() const { return CeilDiv(problem.target_length(), length); }

  // In a full chunk.
  double hits() const {
    return Real(lanes * chunk_length) * Real(length) / Real(problem.target_length());
  }

  TileLayouts Layouts() const {
    return {targets.layout, IndexChunkOf(indices, chunk_length), updates.layout};
  }
  ChunkLoaderBuffers LoaderBuffers() const {
    return {Doubled(indices.buffer), Doubled(updates.buffer)};
  }

  UbDoubleBuffer TileBuffers() const {
    return {targets.buffer, tile_buffers > 1 ? targets.buffer : UbBuffer{}};
  }
};

struct UpdaterModel {
  int64_t most_chunk_slots;
  // The total of its buffers, or nothing if it cannot work on this shape.
  std::optional<int64_t> (*ub_bytes)(const TileShape&);
  double (*set_up_cycles)(const TileShape&);
  double (*tile_cycles)(const TileShape&);
  double (*chunk_cycles)(const TileShape&);
};

// Past this, a longer chunk saves little and delays the start of the work.
inline constexpr int64_t kLongChunkSlots = 4096;

}  // namespace ascend_scatter
