// Applies chunks to a tile one hit at a time, on the scalar unit. Serves every type and reduction.
#pragma once

#include <type_traits>

#include "../contract/tiles.h"
#include "../numerics/element.h"
#include "../numerics/reductions.h"
#include "../primitives/buffers.h"
#include "../primitives/sync.h"
#include "../primitives/word_ops.h"
#include "hit_finder.h"
#include "kernel_operator.h"
#include "scalar_loops.h"
#include "tile.h"

namespace ascend_scatter {

// Counts each target's updates. With include_self=False, the first one replaces the old value.
// For a reduction that needs a count, this also lists the targets that are touched.
template <typename T, typename Total, typename Reducer>
struct Counting {
  LocalTensor<T> tile;
  LocalTensor<Total> totals;
  Words counts;
  Words touched;
  uint32_t touched_count;
  bool include_self;

  SCATTER_INLINE void Land(uint32_t target, T update) {
    const int32_t earlier = counts.GetValue(target);
    counts.SetValue(target, earlier + 1);
    auto total = static_cast<Total>(update);
    if (earlier != 0) {
      total = Reducer().Combine(totals.GetValue(target), total);
    } else if constexpr (Reducer::kNeedsCount) {
      touched.SetValue(touched_count++, Signed(target));
      if (include_self) total = Reducer().Combine(static_cast<Total>(tile.GetValue(target)), total);
    }
    totals.SetValue(target, total);
  }
};

template <typename T>
class ScalarUpdater {
  using Scalar = typename Element<T>::Scalar;
  // A total that is divided at the end must not wrap.
  using WideTotal = std::conditional_t<Element<T>::kIsInteger, int64_t, float>;
  struct Finishing {};

 public:
  static constexpr bool kFindsPositions = false;

  SCATTER_INLINE ScalarUpdater(const ScatterTask& task, const TileLayouts& layouts,
                               const ScalarUpdaterBuffers& buffers)
      : task_(task),
        finder_(task, layouts, AllocateScratch(buffers.scratch), buffers.slot_bases),
        float_tile_(Allocate<float>(buffers.float_tile)),
        float_updates_(Allocate<float>(buffers.float_updates)),
        counts_(Allocate<int32_t>(buffers.counts)),
        touched_(Allocate<int32_t>(buffers.touched)),
        int64_totals_(Allocate<int64_t>(buffers.int64_totals)) {}

  SCATTER_INLINE void SetUp() const { finder_.SetUp(); }

  // The scalar loop ends each chunk, so this frees its buffers from both S and V.
  SCATTER_INLINE void Begin(const Chunk& /*chunk*/, const Interval& /*window*/) const {
    Order<HardEvent::S_MTE2>();
  }
  SCATTER_INLINE void Prepare() const {}

  SCATTER_INLINE void Open(const Bytes& tile, uint32_t slots) {
    tile_ = tile.ReinterpretCast<T>();
    tile_slots_ = slots;
    touched_count_ = 0;
    if (CountsUpdates(task_)) Fill(counts_, 0, slots);
    if constexpr (Element<T>::kIsNarrowFloat) ConvertExactly(float_tile_, tile_, slots);
  }

  SCATTER_INLINE void Apply(const Chunk& chunk, const Interval& window) {
    const LocalTensor<Scalar> updates = ScalarUpdates(chunk);
    WithReducer(task_.reduction, *this, finder_.Find(chunk, window), updates);
    Order<HardEvent::S_V>();
  }

  // Leaves the result in the tile, ordered before the next store.
  SCATTER_INLINE void Close() {
    WithReducer(task_.reduction, *this, Finishing());
    Order<HardEvent::S_V>();
    if constexpr (Element<T>::kIsNarrowFloat) ConvertToNearest(tile_, float_tile_, tile_slots_);
    Order<HardEvent::V_MTE3>();
  }

  template <typename Reducer>
  SCATTER_INLINE void Visit(Reducer reducer, const Hits& hits, const LocalTensor<Scalar>& updates) {
    if constexpr (!Reducer::kCombines) {
      // The host has turned every overwrite into one of integers.
      if constexpr (Element<T>::kIsInteger) {
        const Overwriting<T> apply = {tile_};
        LandInOrder(apply, hits.words, updates, 0, 1, hits.count);
      }
    } else if constexpr (Reducer::kNeedsCount) {
      CountAndCombine<Reducer>(WideTotals(), hits, updates);
    } else {
      if constexpr (Element<T>::kIsInteger && Reducer::kTakesAlpha) {
        if (task_.scaled)
          return CombineHits(tile_, Scaled<Reducer>{task_.numbers.integer_alpha}, hits, updates);
      }
      if (task_.include_self) return CombineHits(ScalarTile(), reducer, hits, updates);
      CountAndCombine<Reducer>(ScalarTile(), hits, updates);
    }
  }

  template <typename Reducer>
  SCATTER_INLINE void Visit(Reducer /*reducer*/, Finishing /*step*/) const {
    if constexpr (Reducer::kNeedsCount) {
      const LocalTensor<Scalar> tile = ScalarTile();
      const LocalTensor<WideTotal> totals = WideTotals();
      for (uint32_t i = 0; i < touched_count_; ++i) {
        const auto target = static_cast<uint32_t>(touched_.GetValue(i));
        const int64_t count = int64_t{counts_.GetValue(target)} + (task_.include_self ? 1 : 0);
        tile.SetValue(target, static_cast<Scalar>(Reducer::Finish(totals.GetValue(target), count)));
      }
    }
  }

 private:
  // Floats are converted and scaled here, on the vector unit. The barriers of finding the hits come
  // before the scalar unit reads them.
  SCATTER_INLINE LocalTensor<Scalar> ScalarUpdates(const Chunk& chunk) const {
    LocalTensor<Scalar> updates = chunk.updates.ReinterpretCast<Scalar>();
    if constexpr (Element<T>::kIsNarrowFloat) {
      ConvertExactly(float_updates_, chunk.updates.ReinterpretCast<T>(), chunk.update_slots);
      updates = float_updates_;
    }
    if constexpr (!Element<T>::kIsInteger) {
      if (task_.scaled) {
        AscendC::Muls(float_updates_, updates, task_.numbers.real_alpha,
                      Signed(chunk.update_slots));
        updates = float_updates_;
      }
    }
    return updates;
  }

  SCATTER_INLINE LocalTensor<Scalar> ScalarTile() const {
    if constexpr (Element<T>::kIsNarrowFloat) {
      return float_tile_;
    } else {
      return tile_;
    }
  }

  SCATTER_INLINE LocalTensor<WideTotal> WideTotals() const {
    if constexpr (std::is_same<Scalar, WideTotal>::value) {
      return ScalarTile();
    } else {
      return int64_totals_;
    }
  }

  template <typename Reducer, typename Total>
  SCATTER_INLINE void CountAndCombine(const LocalTensor<Total>& totals, const Hits& hits,
                                      const LocalTensor<Scalar>& updates) {
    Counting<Scalar, Total, Reducer> apply = {ScalarTile(), totals,         counts_,
                                              touched_,     touched_count_, task_.include_self};
    LandInOrder(apply, hits.words, updates, 0, 1, hits.count);
    touched_count_ = apply.touched_count;
  }

  const ScatterTask& task_;
  HitFinder finder_;
  LocalTensor<float> float_tile_;
  LocalTensor<float> float_updates_;
  Words counts_;
  Words touched_;
  LocalTensor<int64_t> int64_totals_;
  LocalTensor<T> tile_;
  uint32_t tile_slots_ = 0;
  uint32_t touched_count_ = 0;
};

}  // namespace ascend_scatter
