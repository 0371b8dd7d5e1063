// Applies chunks to a tile one hit at a time, on the scalar unit. Serves every type and reduction.
#pragma once

#include <type_traits>

#include "../buffers.h"
#include "../contract/tiling.h"
#include "../element.h"
#include "../reducers.h"
#include "../sync.h"
#include "hit_finder.h"
#include "kernel_operator.h"
#include "scalar_loops.h"
#include "tile.h"

namespace ascend_scatter {

// For a mean or include_self=False, which must know a target's first update from its later ones.
template <typename T, typename Total, typename Reducer>
struct Counting {
  LocalTensor<T> tile;
  LocalTensor<Total> totals;
  Words counts;
  Words touched;
  uint32_t touched_count;
  bool include_self;

  __aicore__ inline void Land(uint32_t target, T update) {
    const int32_t earlier = counts.GetValue(target);
    counts.SetValue(target, earlier + 1);
    auto total = static_cast<Total>(update);
    if (earlier != 0) {
      total = Reducer().Combine(totals.GetValue(target), total);
    } else if constexpr (std::is_same<Reducer, Mean>::value) {
      touched.SetValue(touched_count++, Signed(target));
      if (include_self) total = Reducer().Combine(static_cast<Total>(tile.GetValue(target)), total);
    }
    totals.SetValue(target, total);
  }
};

template <typename T>
class ScalarEngine {
  using Bits = typename Element<T>::Bits;
  using Scalar = typename Element<T>::Scalar;
  using MeanTotal = std::conditional_t<Element<T>::kIsInteger, int64_t, float>;

 public:
  // The scalar loop ends each chunk, so this frees its buffers from both S and V.
  static constexpr HardEvent kRelease = HardEvent::S_MTE2;

  __aicore__ inline explicit ScalarEngine(const ScatterTiling& tiling)
      : task_(tiling.task),
        tiles_(tiling.tiles),
        finder_(tiling),
        float_tile_(Allocate<uint8_t>(tiles_.wide_tile_bytes)),
        float_updates_(Allocate<float>(tiles_.wide_update_bytes)),
        counts_(Allocate<int32_t>(tiles_.count_bytes)),
        touched_(Allocate<int32_t>(tiles_.touched_bytes)),
        sums_(Allocate<uint8_t>(tiles_.sum_bytes)) {}

  __aicore__ inline void SetUp() const { finder_.SetUp(); }

  __aicore__ inline void Open(const Bytes& tile, uint32_t slots) {
    tile_ = tile;
    tile_slots_ = slots;
    touched_count_ = 0;
    if (tiles_.count_bytes != 0) AscendC::Duplicate(counts_, 0, Signed(slots));
    if constexpr (Element<T>::kIsNarrowFloat) {
      if (Widens()) ConvertExactly(Working(), tile_.ReinterpretCast<T>(), slots);
    }
  }

  __aicore__ inline void Apply(const Chunk& chunk, const Interval& window) {
    const Bytes updates = Prepare(chunk.updates, chunk.update_slots);
    const Hits hits = finder_.Find(chunk, window);
    WithReducer(task_.reduction, *this, hits, updates);
    Order<HardEvent::S_V>();
  }

  __aicore__ inline void Reduce(Overwrite /*reducer*/, const Hits& hits, const Bytes& updates) {
    const Overwriting<Bits> apply = {tile_.ReinterpretCast<Bits>()};
    LandInOrder(apply, hits.words, updates.ReinterpretCast<Bits>(), 0, 1, hits.count);
  }

  __aicore__ inline void Reduce(Mean /*reducer*/, const Hits& hits, const Bytes& updates) {
    ReduceCounting<Mean>(MeanTotals(), hits, updates);
  }

  template <typename Reducer>
  __aicore__ inline void Reduce(Reducer reducer, const Hits& hits, const Bytes& updates) {
    const LocalTensor<Scalar> values = updates.ReinterpretCast<Scalar>();
    if constexpr (Element<T>::kIsInteger && std::is_same<Reducer, Sum>::value) {
      if (task_.scaled) return CombineHits(Working(), ScaledSum{task_.integer_alpha}, hits, values);
    }
    if (task_.include_self) return CombineHits(Working(), reducer, hits, values);
    ReduceCounting<Reducer>(Working(), hits, updates);
  }

  // Leaves the result in the tile, ordered before the next store.
  __aicore__ inline void Close() const {
    if (task_.reduction == Reduction::kMean) DivideTouched();
    Order<HardEvent::S_V>();
    if constexpr (Element<T>::kIsNarrowFloat) {
      if (Widens()) ConvertToNearest(tile_.ReinterpretCast<T>(), Working(), tile_slots_);
    }
    Order<HardEvent::V_MTE3>();
  }

 private:
  // Returns the updates in the form that Reduce takes.
  __aicore__ inline Bytes Prepare(const Bytes& updates, uint32_t slots) const {
    if constexpr (!Element<T>::kIsInteger) {
      if (tiles_.wide_update_bytes == 0) return updates;
      LocalTensor<float> values = updates.ReinterpretCast<float>();
      if constexpr (Element<T>::kIsNarrowFloat) {
        ConvertExactly(float_updates_, updates.ReinterpretCast<T>(), slots);
        values = float_updates_;
      }
      if (task_.scaled) AscendC::Muls(float_updates_, values, task_.float_alpha, Signed(slots));
      return float_updates_.ReinterpretCast<uint8_t>();
    } else {
      return updates;
    }
  }

  __aicore__ inline bool Widens() const { return tiles_.wide_tile_bytes != 0; }

  __aicore__ inline LocalTensor<Scalar> Working() const {
    return Widens() ? float_tile_.ReinterpretCast<Scalar>() : tile_.ReinterpretCast<Scalar>();
  }

  __aicore__ inline LocalTensor<MeanTotal> MeanTotals() const {
    if (tiles_.sum_bytes != 0) return sums_.ReinterpretCast<MeanTotal>();
    return Working().template ReinterpretCast<MeanTotal>();
  }

  template <typename Reducer, typename Total>
  __aicore__ inline void ReduceCounting(const LocalTensor<Total>& totals, const Hits& hits,
                                        const Bytes& updates) {
    Counting<Scalar, Total, Reducer> apply = {Working(), totals,         counts_,
                                              touched_,  touched_count_, task_.include_self};
    LandInOrder(apply, hits.words, updates.ReinterpretCast<Scalar>(), 0, 1, hits.count);
    touched_count_ = apply.touched_count;
  }

  __aicore__ inline void DivideTouched() const {
    const LocalTensor<Scalar> tile = Working();
    const LocalTensor<MeanTotal> totals = MeanTotals();
    for (uint32_t i = 0; i < touched_count_; ++i) {
      const auto target = static_cast<uint32_t>(touched_.GetValue(i));
      const int64_t terms = int64_t{counts_.GetValue(target)} + (task_.include_self ? 1 : 0);
      tile.SetValue(target, static_cast<Scalar>(Mean::Divide(totals.GetValue(target), terms)));
    }
  }

  const ScatterTask& task_;
  const ScatterTiles& tiles_;
  HitFinder finder_;
  Bytes float_tile_;
  LocalTensor<float> float_updates_;
  Words counts_;
  Words touched_;
  Bytes sums_;
  Bytes tile_;
  uint32_t tile_slots_ = 0;
  uint32_t touched_count_ = 0;
};

}  // namespace ascend_scatter
