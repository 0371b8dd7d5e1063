// The tiling of Huawei's ScatterElementsV2 in CANN 8.1, written from a description of it:
// contiguous rows, the last axis, overwrite or add. The operator never uses this.
#pragma once

#include <algorithm>
#include <cstdint>

#include "op_host/core/integers.h"

namespace baseline {

struct Shape {
  int64_t rows;
  int64_t length;
  int64_t updates;  // For each row.
};

struct Tiling {
  Shape shape;
  uint32_t cores;
  // Small mode has batches of whole rows. Large mode has 0 here, and cuts rows into pieces, one per
  // core, and pieces into tiles.
  int64_t batch_rows;
  int64_t core_rows;
  int64_t pieces;
  int64_t piece_length;
  uint32_t tile_slots;
  uint32_t chunk_slots;
};

// A slot's bytes include its narrowed or widened copy.
inline Tiling MakeTiling(const Shape& shape, int64_t cores, int64_t target_slot_bytes,
                         int64_t update_slot_bytes) {
  using ascend_scatter::CeilDiv;
  using ascend_scatter::ToUint32;
  constexpr int64_t kBudgetBytes = int64_t{180} * 1024;
  const int64_t row_bytes = shape.length * target_slot_bytes + shape.updates * update_slot_bytes;
  const int64_t core_rows = CeilDiv(shape.rows, cores);
  const int64_t row_groups = CeilDiv(shape.rows, core_rows);
  if (row_bytes <= kBudgetBytes) {
    const int64_t batch = std::min(core_rows, kBudgetBytes / row_bytes);
    return {shape,
            ToUint32(row_groups),
            batch,
            core_rows,
            1,
            shape.length,
            ToUint32(batch * shape.length),
            ToUint32(batch * shape.updates)};
  }
  const int64_t piece_length = CeilDiv(shape.length, std::max<int64_t>(cores / shape.rows, 1));
  const int64_t pieces = CeilDiv(shape.length, piece_length);
  const int64_t chunk = std::min(shape.updates, kBudgetBytes / 2 / update_slot_bytes);
  const int64_t tile = (kBudgetBytes - chunk * update_slot_bytes) / target_slot_bytes;
  return {shape,
          ToUint32(row_groups * pieces),
          0,
          core_rows,
          pieces,
          piece_length,
          ToUint32(std::min(tile, piece_length)),
          ToUint32(chunk)};
}

}  // namespace baseline
