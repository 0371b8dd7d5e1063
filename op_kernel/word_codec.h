// Elements of up to four bytes as 32-bit words, which every vector instruction takes: float for
// floating-point types, and int32 for integers.
#pragma once

#include <type_traits>

#include "buffers.h"
#include "element.h"
#include "kernel_operator.h"
#include "word_ops.h"

namespace ascend_scatter {

template <typename T>
inline constexpr bool kFitsWord = sizeof(T) <= kWordBytes;

template <typename T>
class WordCodec {
 public:
  using Word = std::conditional_t<Element<T>::kIsInteger, int32_t, float>;

  // 8-bit integers convert to nothing but half, and need scratch for it.
  __aicore__ inline explicit WordCodec(uint32_t half_bytes) : halves_(Allocate<half>(half_bytes)) {}

  // Returns `words`, or `elements` where they are words already.
  __aicore__ inline Words Widen(const Words& words, const Bytes& elements, uint32_t count) const {
    if constexpr (sizeof(T) == kWordBytes) {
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

  // Undoes Widen. Casts saturate, so integers are wrapped by shifting their high bits out first.
  __aicore__ inline void Narrow(const Bytes& elements, const Words& words, uint32_t count) const {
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

  template <typename Reducer>
  __aicore__ static inline void Combine(const Reducer& reducer, const Words& result, const Words& a,
                                        const Words& b, uint32_t count) {
    reducer.CombineVectors(result.ReinterpretCast<Word>(), a.ReinterpretCast<Word>(),
                           b.ReinterpretCast<Word>(), count);
  }

 private:
  LocalTensor<half> halves_;
};

}  // namespace ascend_scatter
