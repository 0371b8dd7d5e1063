// The loops that apply hits. A2/A3 have no vector scatter, so they run on the scalar unit, where
// loads issued together overlap their latency. Every destination gets its updates in index order.
#pragma once

#include "../primitives/buffers.h"
#include "hit_finder.h"
#include "kernel_operator.h"

namespace ascend_scatter {

constexpr uint32_t kHitsAtOnce = 8;

template <typename T>
struct LoadedHits {
  uint32_t targets[kHitsAtOnce];
  T updates[kHitsAtOnce];
};

template <typename T>
SCATTER_INLINE LoadedHits<T> LoadHits(const Words& hits, const LocalTensor<T>& updates,
                                      uint32_t first, uint32_t step) {
  int32_t words[kHitsAtOnce];
  for (uint32_t i = 0; i < kHitsAtOnce; ++i) words[i] = hits.GetValue(first + i * step);
  LoadedHits<T> loaded;
  for (uint32_t i = 0; i < kHitsAtOnce; ++i) {
    loaded.targets[i] = TargetSlot(words[i]);
    loaded.updates[i] = updates.GetValue(UpdateSlot(words[i]));
  }
  return loaded;
}

// Calls `apply.Land(target, update)` for hits first, first + step, ..., `count` of them.
template <typename T, typename Apply>
SCATTER_NOINLINE void LandInOrder(Apply& apply, const Words& hits, const LocalTensor<T>& updates,
                                  uint32_t first, uint32_t step, uint32_t count) {
  uint32_t done = 0;
  for (; done + kHitsAtOnce <= count; done += kHitsAtOnce) {
    const LoadedHits<T> loaded = LoadHits(hits, updates, first + done * step, step);
    for (uint32_t i = 0; i < kHitsAtOnce; ++i) apply.Land(loaded.targets[i], loaded.updates[i]);
  }
  for (; done < count; ++done) {
    const int32_t word = hits.GetValue(first + done * step);
    apply.Land(TargetSlot(word), updates.GetValue(UpdateSlot(word)));
  }
}

// No slot occurs twice.
static SCATTER_NOINLINE void StoreInSlots(const Words& tile, const Words& slots,
                                          const Words& values, uint32_t count) {
  for (uint32_t first = 0; first < count; first += kHitsAtOnce) {
    const uint32_t length = PieceLength(count, first, kHitsAtOnce);
    LoadedHits<int32_t> loaded;
    for (uint32_t i = 0; i < length; ++i) {
      loaded.targets[i] = static_cast<uint32_t>(slots.GetValue(first + i));
      loaded.updates[i] = values.GetValue(first + i);
    }
    for (uint32_t i = 0; i < length; ++i) tile.SetValue(loaded.targets[i], loaded.updates[i]);
  }
}

template <typename T>
struct Overwriting {
  LocalTensor<T> tile;

  SCATTER_INLINE void Land(uint32_t target, T update) const { tile.SetValue(target, update); }
};

template <typename T, typename Reducer>
struct Combining {
  LocalTensor<T> tile;
  Reducer reducer;

  SCATTER_INLINE void Land(uint32_t target, T update) const {
    tile.SetValue(target, reducer.Combine(tile.GetValue(target), update));
  }

  // Only for targets that all differ. A duplicate would load its old value before the earlier
  // store.
  SCATTER_INLINE void LandTogether(const LoadedHits<T>& loaded) const {
    T old[kHitsAtOnce];
    for (uint32_t i = 0; i < kHitsAtOnce; ++i) old[i] = tile.GetValue(loaded.targets[i]);
    for (uint32_t i = 0; i < kHitsAtOnce; ++i) {
      tile.SetValue(loaded.targets[i], reducer.Combine(old[i], loaded.updates[i]));
    }
  }
};

// Hits in different lanes cannot collide, so eight lanes advance together. That needs the lane of
// each hit, which is known only if every index of the chunk is a hit.
template <typename T, typename Reducer>
SCATTER_INLINE void CombineHits(const LocalTensor<T>& tile, const Reducer& reducer,
                                const Hits& hits, const LocalTensor<T>& updates) {
  const Combining<T, Reducer> apply = {tile, reducer};
  const Piece& chunk = hits.chunk;
  if (chunk.lanes < kHitsAtOnce || hits.count != chunk.lanes * chunk.positions) {
    LandInOrder(apply, hits.words, updates, 0, 1, hits.count);
    return;
  }
  uint32_t lane = 0;
  for (; lane + kHitsAtOnce <= chunk.lanes; lane += kHitsAtOnce) {
    for (uint32_t position = 0; position < chunk.positions; ++position) {
      const uint32_t first = lane * hits.lane_step + position * hits.position_step;
      apply.LandTogether(LoadHits(hits.words, updates, first, hits.lane_step));
    }
  }
  for (; lane < chunk.lanes; ++lane) {
    LandInOrder(apply, hits.words, updates, lane * hits.lane_step, hits.position_step,
                chunk.positions);
  }
}

}  // namespace ascend_scatter
