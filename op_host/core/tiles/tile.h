// The size of tiles and chunks, and what the planner must know about an updater.
#pragma once

#include <cstdint>
#include <optional>

#include "op_host/core/tiles/chunk_records.h"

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
  int chunk_buffers = 2;
  bool from_workspace = false;
  // All the indices are in this tile's window. Otherwise they are spread evenly.
  bool crowded = false;
  bool shifts_windows = false;

  int64_t windows() const { return CeilDiv(problem.target_length(), length); }

  // In a full chunk.
  double hits() const {
    const bool all = crowded || from_workspace;
    return Real(lanes * chunk_length) * (all ? 1 : Real(length) / Real(problem.target_length()));
  }

  RecordSource Source() const {
    return {problem, lanes, indices, updates, from_workspace, windows() == 1};
  }

  TileLayouts Layouts() const {
    return {targets.layout, IndexChunkOf(indices, chunk_length), updates.layout};
  }
  ChunkLoaderBuffers LoaderBuffers() const {
    return {Repeated(indices.buffer, chunk_buffers), Repeated(updates.buffer, chunk_buffers)};
  }

  // A transposition takes int64 apart, and works on whole steps.
  UbDoubleBuffer TileBuffers() const {
    const int64_t bytes = problem.element_bytes();
    const int64_t slots = RoundUp(targets.slots, bytes > kWordBytes ? kTransposedWords : 1);
    return Repeated(BufferOfBytes(slots * bytes), tile_buffers);
  }
};

struct UpdaterModel {
  int64_t most_chunk_slots;
  // The total of its buffers, or nothing if it cannot work on this shape.
  std::optional<int64_t> (*ub_bytes)(const TileShape&);
  double (*set_up_cycles)(const TileShape&);
  double (*tile_cycles)(const TileShape&);
  double (*chunk_cycles)(const TileShape&);
  // The part of those that needs no tile yet, if any. It frees the chunk's buffers at its start.
  double (*begin_cycles)(const TileShape&) = nullptr;

  bool sorts() const { return begin_cycles != nullptr; }
};

// For a tile that is held as words.
inline double WordTileCycles(const TileShape& shape) {
  const double slots = Real(shape.targets.slots);
  return ToWordsCycles(shape.problem, slots) + ToElementsCycles(shape.problem, slots);
}

}  // namespace ascend_scatter
