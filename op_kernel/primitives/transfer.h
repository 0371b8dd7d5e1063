// Transfers between GM and UB. They move bytes, so one copy of the code serves every type.
#pragma once

#include "buffers.h"
#include "integers.h"
#include "kernel_operator.h"

namespace ascend_scatter {

// Pitches run from the start of one burst to the start of the next, in bytes.
struct Bursts {
  uint32_t count;
  uint32_t bytes;
  int64_t gm_pitch;
  uint32_t ub_pitch;
};

// From the first byte in UB to the last, with the padding between bursts.
SCATTER_INLINE uint32_t UbSpanBytes(const Bursts& bursts) {
  return (bursts.count - 1) * bursts.ub_pitch + bursts.bytes;
}

// Bursts with no gaps between them, on either side, become one.
SCATTER_INLINE Bursts Joined(const Bursts& bursts) {
  const bool adjoin = bursts.gm_pitch == bursts.bytes && bursts.ub_pitch == bursts.bytes;
  if (!adjoin && bursts.count != 1) return bursts;
  const uint32_t bytes = bursts.count * bursts.bytes;
  return {1, bytes, bytes, bytes};
}

// The bursts that one instruction can take, and the gaps between them.
struct BurstSeries {
  uint16_t count;
  uint32_t gm_gap_bytes;
  uint32_t ub_gap_blocks;
};

// The GM gap is a uint32, so bursts that repeat, overlap or lie 4 GiB apart go one at a time.
SCATTER_INLINE BurstSeries NextSeries(const Bursts& bursts, uint32_t done) {
  constexpr uint32_t kMaxBursts = 4095;
  const int64_t gm_gap = bursts.gm_pitch - bursts.bytes;
  if (gm_gap < 0 || gm_gap > int64_t{UINT32_MAX}) return {1, 0, 0};
  return {static_cast<uint16_t>(Smaller(bursts.count - done, uint32_t{kMaxBursts})),
          static_cast<uint32_t>(gm_gap), (bursts.ub_pitch - bursts.bytes) / kBlockBytes};
}

template <typename T>
SCATTER_INLINE AscendC::GlobalTensor<T> GlobalAt(GM_ADDR address) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

// DMA always writes whole blocks of UB. The rest of each burst's last block gets `padding`.
template <typename T>
SCATTER_INLINE void LoadSeries(const Bytes& destination, GM_ADDR source, uint32_t bytes,
                               const BurstSeries& series, T padding) {
  const auto padding_count =
      static_cast<uint8_t>((RoundUpTo(bytes, kBlockBytes) - bytes) / sizeof(T));
  AscendC::DataCopyPad(
      destination.ReinterpretCast<T>(), GlobalAt<T>(source),
      AscendC::DataCopyExtParams(series.count, bytes, series.gm_gap_bytes, series.ub_gap_blocks, 0),
      AscendC::DataCopyPadExtParams<T>(true, 0, padding_count, padding));
}

template <typename T>
SCATTER_NOINLINE void LoadPadded(const Bytes& destination, GM_ADDR source, const Bursts& bursts,
                                 T padding) {
  for (uint32_t done = 0; done < bursts.count;) {
    const BurstSeries series = NextSeries(bursts, done);
    LoadSeries(destination[done * bursts.ub_pitch], source + done * bursts.gm_pitch, bursts.bytes,
               series, padding);
    done += series.count;
  }
}

// Read as an index that does not wrap, padding made of these is -1, and so never lands.
constexpr uint8_t kPaddingByte = 0xFF;

SCATTER_INLINE void Load(const Bytes& destination, GM_ADDR source, const Bursts& bursts) {
  LoadPadded(destination, source, bursts, kPaddingByte);
}

SCATTER_INLINE void Load(const Bytes& destination, GM_ADDR source, uint32_t bytes) {
  LoadSeries(destination, source, bytes, {1, 0, 0}, kPaddingByte);
}

SCATTER_INLINE void StoreSeries(GM_ADDR destination, const Bytes& source, uint32_t bytes,
                                const BurstSeries& series) {
  AscendC::DataCopyPad(GlobalAt<uint8_t>(destination), source,
                       AscendC::DataCopyExtParams(series.count, bytes, series.ub_gap_blocks,
                                                  series.gm_gap_bytes, 0));
}

static SCATTER_NOINLINE void Store(GM_ADDR destination, const Bytes& source, const Bursts& bursts) {
  for (uint32_t done = 0; done < bursts.count;) {
    const BurstSeries series = NextSeries(bursts, done);
    StoreSeries(destination + done * bursts.gm_pitch, source[done * bursts.ub_pitch], bursts.bytes,
                series);
    done += series.count;
  }
}

SCATTER_INLINE void Store(GM_ADDR destination, const Bytes& source, uint32_t bytes) {
  StoreSeries(destination, source, bytes, {1, 0, 0});
}

SCATTER_INLINE void StoreWords(GM_ADDR destination, const Words& words, uint32_t count) {
  Store(destination, words.ReinterpretCast<uint8_t>(), count * kWordBytes);
}

}  // namespace ascend_scatter
