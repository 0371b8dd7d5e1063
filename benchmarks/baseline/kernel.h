// The baseline kernel: one buffer of each kind, a wait for every pipe between steps, and a scalar
// loop that takes one update at a time.
#pragma once

#include <type_traits>

#include "kernel_operator.h"
#include "op_host/core/baseline/tiling.h"
#include "op_host/core/primitives/buffers.h"
#include "op_kernel/numerics/element.h"
#include "op_kernel/numerics/reducers.h"
#include "op_kernel/primitives/indices.h"
#include "op_kernel/primitives/transfer.h"

namespace baseline {

using namespace ascend_scatter;  // NOLINT(google-build-using-namespace)

template <typename T, bool kAdds>
class Kernel {
  static constexpr bool kWidens = kAdds && Element<T>::kIsNarrowFloat;
  static constexpr int64_t kBytes = sizeof(T);
  using Value = std::conditional_t<kAdds, typename Element<T>::Scalar, typename Element<T>::Bits>;

 public:
  static constexpr int64_t kValueSlotBytes = kBytes + (kWidens ? 4 : 0);

  __aicore__ Kernel(const Tiling& tiling, uint32_t index_bytes)
      : tiling_(tiling),
        index_bytes_(index_bytes),
        tile_(Allocate<uint8_t>(BufferOfBytes(tiling.tile_slots * kBytes))),
        indices_(Allocate<uint8_t>(BufferOfBytes(tiling.chunk_slots * index_bytes))),
        updates_(Allocate<uint8_t>(BufferOfBytes(tiling.chunk_slots * kBytes))),
        narrowed_(Allocate<int32_t>(BufferOfBytes(index_bytes == 8 ? tiling.chunk_slots * 4 : 0))),
        wide_tile_(Allocate<float>(BufferOfBytes(kWidens ? tiling.tile_slots * 4 : 0))),
        wide_updates_(Allocate<float>(BufferOfBytes(kWidens ? tiling.chunk_slots * 4 : 0))) {}

  __aicore__ void Run(GM_ADDR input, GM_ADDR indices, GM_ADDR updates) {
    const Shape& shape = tiling_.shape;
    const int64_t first_row = AscendC::GetBlockIdx() / tiling_.pieces * tiling_.core_rows;
    const int64_t end_row = Smaller(first_row + tiling_.core_rows, shape.rows);
    const auto batch = static_cast<uint32_t>(tiling_.batch_rows);
    for (int64_t row = first_row; row < end_row; row += batch == 0 ? 1 : batch) {
      GM_ADDR row_input = input + row * shape.length * kBytes;
      GM_ADDR row_indices = indices + row * shape.updates * index_bytes_;
      GM_ADDR row_updates = updates + row * shape.updates * kBytes;
      if (batch == 0) {
        UpdatePiece(row_input, row_indices, row_updates);
      } else {
        UpdateRows(row_input, row_indices, row_updates, PieceLength(end_row, row, batch));
      }
    }
  }

 private:
  __aicore__ void UpdateRows(GM_ADDR input, GM_ADDR indices, GM_ADDR updates, uint32_t rows) {
    const auto length = static_cast<uint32_t>(tiling_.shape.length);
    const auto count = static_cast<uint32_t>(tiling_.shape.updates);
    Load(tile_, input, rows * length * kBytes);
    const Words positions = LoadChunk(indices, updates, rows * count, rows * length);
    for (uint32_t row = 0; row < rows; ++row) {
      for (uint32_t slot = row * count; slot < (row + 1) * count; ++slot) {
        Land(row * length + static_cast<uint32_t>(positions.GetValue(slot)), slot);
      }
    }
    StoreTile(input, rows * length);
  }

  // Every tile reloads all of the row's indices, and tests each on the scalar unit.
  __aicore__ void UpdatePiece(GM_ADDR input, GM_ADDR indices, GM_ADDR updates) {
    const Shape& shape = tiling_.shape;
    const int64_t piece = AscendC::GetBlockIdx() % tiling_.pieces * tiling_.piece_length;
    const int64_t piece_end = Smaller(piece + tiling_.piece_length, shape.length);
    for (int64_t first = piece; first < piece_end; first += tiling_.tile_slots) {
      const uint32_t length = PieceLength(piece_end, first, tiling_.tile_slots);
      Load(tile_, input + first * kBytes, length * kBytes);
      for (int64_t start = 0; start < shape.updates; start += tiling_.chunk_slots) {
        const uint32_t count = PieceLength(shape.updates, start, tiling_.chunk_slots);
        if (start != 0) AscendC::PipeBarrier<PIPE_ALL>();
        const Words positions = LoadChunk(indices + start * index_bytes_, updates + start * kBytes,
                                          count, start == 0 ? length : 0);
        for (uint32_t slot = 0; slot < count; ++slot) {
          const int64_t offset = positions.GetValue(slot) - first;
          if (offset >= 0 && offset < length) Land(static_cast<uint32_t>(offset), slot);
        }
      }
      StoreTile(input + first * kBytes, length);
    }
  }

  // Also widens a tile of `new_tile_slots` that has just been loaded.
  __aicore__ Words LoadChunk(GM_ADDR indices, GM_ADDR updates, uint32_t count,
                             [[maybe_unused]] uint32_t new_tile_slots) {
    Load(indices_, indices, count * index_bytes_);
    Load(updates_, updates, count * kBytes);
    AscendC::PipeBarrier<PIPE_ALL>();
    const Words positions = IndicesAsInt32(narrowed_, indices_, index_bytes_, count);
    if constexpr (kWidens) {
      constexpr auto kExact = AscendC::RoundMode::CAST_NONE;
      AscendC::Cast(wide_updates_, updates_.ReinterpretCast<T>(), kExact, count);
      if (new_tile_slots != 0) {
        AscendC::Cast(wide_tile_, tile_.ReinterpretCast<T>(), kExact, new_tile_slots);
      }
    }
    AscendC::PipeBarrier<PIPE_ALL>();
    tile_values_ = kWidens ? wide_tile_.ReinterpretCast<Value>() : tile_.ReinterpretCast<Value>();
    update_values_ =
        kWidens ? wide_updates_.ReinterpretCast<Value>() : updates_.ReinterpretCast<Value>();
    return positions;
  }

  __aicore__ void Land(uint32_t target, uint32_t slot) const {
    Value value = update_values_.GetValue(slot);
    if constexpr (kAdds) value = Sum().Combine(tile_values_.GetValue(target), value);
    tile_values_.SetValue(target, value);
  }

  __aicore__ void StoreTile(GM_ADDR input, uint32_t slots) const {
    AscendC::PipeBarrier<PIPE_ALL>();
    if constexpr (kWidens) {
      ConvertToNearest(tile_.ReinterpretCast<T>(), wide_tile_, slots);
      AscendC::PipeBarrier<PIPE_ALL>();
    }
    Store(input, tile_, slots * kBytes);
    AscendC::PipeBarrier<PIPE_ALL>();
  }

  const Tiling& tiling_;
  uint32_t index_bytes_;
  Bytes tile_;
  Bytes indices_;
  Bytes updates_;
  Words narrowed_;
  LocalTensor<float> wide_tile_;
  LocalTensor<float> wide_updates_;
  LocalTensor<Value> tile_values_;
  LocalTensor<Value> update_values_;
};

}  // namespace baseline
