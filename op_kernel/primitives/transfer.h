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

// DMA always writes whole blocks of UB. The rest of each burst's last block is junk.
SCATTER_INLINE void LoadSeries(const Bytes& destination, GM_ADDR source, uint32_t bytes,
                               const BurstSeries& series) {
  AscendC::DataCopyPad(
      destination, GlobalAt<uint8_t>(source),
      AscendC::DataCopyExtParams(series.count, bytes, series.gm_gap_bytes, series.ub_gap_blocks, 0),
      AscendC::DataCopyPadExtParams<uint8_t>(false, 0, 0, 0));
}

// The same for words, with `padding` in place of the junk. That value goes into one register, which
// no manual orders against queued loads. So a kernel pads with only one value.
SCATTER_INLINE void LoadSeries(const Bytes& destination, GM_ADDR source, uint32_t bytes,
                               const BurstSeries& series, int32_t padding) {
  const auto count = static_cast<uint8_t>((RoundUpTo(bytes, kBlockBytes) - bytes) / kWordBytes);
  AscendC::DataCopyPad(
      destination.ReinterpretCast<int32_t>(), GlobalAt<int32_t>(source),
      AscendC::DataCopyExtParams(series.count, bytes, series.gm_gap_bytes, series.ub_gap_blocks, 0),
      AscendC::DataCopyPadExtParams<int32_t>(true, 0, count, padding));
}

// `padding` is one int32, or nothing.
template <typename... Padding>
SCATTER_NOINLINE void Load(const Bytes& destination, GM_ADDR source, const Bursts& bursts,
                           Padding... padding) {
  for (uint32_t done = 0; done < bursts.count;) {
    const BurstSeries series = NextSeries(bursts, done);
    LoadSeries(destination[done * bursts.ub_pitch], source + done * bursts.gm_pitch, bursts.bytes,
               series, padding...);
    done += series.count;
  }
}

template <typename... Padding>
SCATTER_INLINE void Load(const Bytes& destination, GM_ADDR source, uint32_t bytes,
                         Padding... padding) {
  LoadSeries(destination, source, bytes, {1, 0, 0}, padding...);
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
