// The loops that apply hits. A2/A3 have no vector scatter, so they run on the scalar unit, where
// loads issued together overlap their latency. Every destination gets its updates in index order.
#pragma once

#include "../buffers.h"
#include "hit_finder.h"
#include "kernel_operator.h"

namespace ascend_scatter {

constexpr uint32_t kLoadBatch = 8;

template <typename T>
struct HitBatch {
  uint32_t targets[kLoadBatch];
  T updates[kLoadBatch];
};

template <typename T>
__aicore__ inline HitBatch<T> LoadHits(const Words& hits, const LocalTensor<T>& updates,
                                       uint32_t first, uint32_t step) {
  int32_t words[kLoadBatch];
  for (uint32_t i = 0; i < kLoadBatch; ++i) words[i] = hits.GetValue(first + i * step);
  HitBatch<T> batch;
  for (uint32_t i = 0; i < kLoadBatch; ++i) {
    batch.targets[i] = TargetSlot(words[i]);
    batch.updates[i] = updates.GetValue(UpdateSlot(words[i]));
  }
  return batch;
}

// Calls `apply.Land(target, update)` for hits first, first + step, ..., `count` of them.
template <typename T, typename Apply>
__aicore__ inline void LandInOrder(Apply& apply, const Words& hits, const LocalTensor<T>& updates,
                                   uint32_t first, uint32_t step, uint32_t count) {
  uint32_t done = 0;
  for (; done + kLoadBatch <= count; done += kLoadBatch) {
    const HitBatch<T> batch = LoadHits(hits, updates, first + done * step, step);
    for (uint32_t i = 0; i < kLoadBatch; ++i) apply.Land(batch.targets[i], batch.updates[i]);
  }
  for (; done < count; ++done) {
    const int32_t word = hits.GetValue(first + done * step);
    apply.Land(TargetSlot(word), updates.GetValue(UpdateSlot(word)));
  }
}

template <typename T>
struct Overwriting {
  LocalTensor<T> tile;

  __aicore__ inline void Land(uint32_t target, T update) const { tile.SetValue(target, update); }
};

template <typename T, typename Reducer>
struct Combining {
  LocalTensor<T> tile;
  Reducer reducer;

  __aicore__ inline void Land(uint32_t target, T update) const {
    tile.SetValue(target, reducer.Combine(tile.GetValue(target), update));
  }

  // Only for targets that differ: a duplicate would miss the store ahead of it.
  __aicore__ inline void LandTogether(const HitBatch<T>& batch) const {
    T old[kLoadBatch];
    for (uint32_t i = 0; i < kLoadBatch; ++i) old[i] = tile.GetValue(batch.targets[i]);
    for (uint32_t i = 0; i < kLoadBatch; ++i) {
      tile.SetValue(batch.targets[i], reducer.Combine(old[i], batch.updates[i]));
    }
  }
};

// Hits in different lanes cannot collide, so eight lanes advance together where it is known which
// hit is whose.
template <typename T, typename Reducer>
__aicore__ inline void CombineHits(const LocalTensor<T>& tile, const Reducer& reducer,
                                   const Hits& hits, const LocalTensor<T>& updates) {
  const Combining<T, Reducer> apply = {tile, reducer};
  const Box& chunk = hits.chunk;
  // Survives (chunk.lanes < kLoadBatch false): lane by lane is only slower.
  if (chunk.lanes < kLoadBatch || hits.count != chunk.lanes * chunk.positions) {
    LandInOrder(apply, hits.words, updates, 0, 1, hits.count);
    return;
  }
  uint32_t lane = 0;
  for (; lane + kLoadBatch <= chunk.lanes; lane += kLoadBatch) {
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
