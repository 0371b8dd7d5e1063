// Elements as 32-bit words, which every vector instruction takes: float for floating-point types,
// and int32 for integers. An int64 is two words already.
#pragma once

#include <type_traits>

#include "../primitives/buffers.h"
#include "../primitives/word_ops.h"
#include "element.h"
#include "kernel_operator.h"
#include "reductions.h"

namespace ascend_scatter {

template <typename T>
class WordCodec {
 public:
  using Word = std::conditional_t<Element<T>::kIsInteger, int32_t, float>;

  // 8-bit integers convert only to half, so they pass through `halves`.
  SCATTER_INLINE explicit WordCodec(UbBuffer halves) : halves_(Allocate<half>(halves)) {}

  // Returns `words`, or `elements` where they are words already.
  SCATTER_INLINE Words ToWords(const Words& words, const Bytes& elements, uint32_t count) const {
    if constexpr (sizeof(T) >= kWordBytes) {
      return elements.ReinterpretCast<int32_t>();
    } else if constexpr (sizeof(T) == 1) {
      ConvertExactly(halves_, elements.ReinterpretCast<T>(), count);
      ConvertToNearest(words, halves_, count);
    } else {
      ConvertExactly(AsFloats(words), elements.ReinterpretCast<T>(), count);
      if constexpr (Element<T>::kIsInteger) ConvertToNearest(words, AsFloats(words), count);
    }
    return words;
  }

  // The same for updates, which are multiplied by alpha. The host sends no int64 with an alpha
  // here.
  SCATTER_INLINE Words UpdatesToWords(const Words& words, const Bytes& updates,
                                      const ScatterTask& task, uint32_t count) const {
    const Words unscaled = ToWords(words, updates, count);
    if (!task.scaled) return unscaled;
    AscendC::Muls(words.ReinterpretCast<Word>(), unscaled.ReinterpretCast<Word>(),
                  AlphaAs<Word>(task), Signed(count));
    VectorBarrier();
    return words;
  }

  // Undoes ToWords. Casts saturate, so integers are wrapped by shifting their high bits out first.
  SCATTER_INLINE void ToElements(const Bytes& elements, const Words& words, uint32_t count) const {
    if constexpr (Element<T>::kIsNarrowFloat) {
      ConvertToNearest(elements.ReinterpretCast<T>(), AsFloats(words), count);
    } else if constexpr (sizeof(T) == 2) {
      ShiftUp(words, words, 16, count);
      AscendC::ShiftRight(words, words, 16, Signed(count));
      VectorBarrier();
      ConvertExactly(elements.ReinterpretCast<T>(), words, count);
    } else if constexpr (sizeof(T) == 1) {
      ShiftUp(words, words, 24, count);
      ShiftDown(words, words, 24, count);
      ConvertExactly(AsFloats(words), words, count);
      ConvertExactly(halves_, AsFloats(words), count);
      ConvertExactly(elements, halves_, count);
    }
  }

  static SCATTER_INLINE void Combine(Reduction reduction, const Words& result, const Words& a,
                                     const Words& b, uint32_t count) {
    CombineVectors(reduction, result.ReinterpretCast<Word>(), a.ReinterpretCast<Word>(),
                   b.ReinterpretCast<Word>(), count);
  }

 private:
  LocalTensor<half> halves_;
};

}  // namespace ascend_scatter
