// Strided transfers between GM and UB. They move bytes, so one copy of the code serves every type.
#pragma once

#include "buffers.h"
#include "contract/tiling.h"
#include "kernel_operator.h"
#include "sync.h"

namespace ascend_scatter {

// Pitches run from the start of one burst to the start of the next, in bytes.
struct Bursts {
  uint32_t count;
  uint32_t bytes;
  int64_t gm_pitch;
  uint32_t ub_pitch;
};

__aicore__ inline Bursts OneBurst(uint32_t bytes) { return {1, bytes, bytes, bytes}; }

// From the first byte in UB to the last, padding between bursts included.
__aicore__ inline uint32_t UbSpanBytes(const Bursts& bursts) {
  return (bursts.count - 1) * bursts.ub_pitch + bursts.bytes;
}

// The part of an operand that one panel holds.
struct Box {
  uint32_t lanes;
  uint32_t positions;
};

__aicore__ inline Bursts PanelBursts(const ScatterPanel& panel, const Box& box, int64_t lane_stride,
                                     int64_t axis_stride, uint32_t element_bytes) {
  const uint32_t lanes = panel.lane_pitch == 0 ? 1 : box.lanes;
  const uint32_t positions = panel.axis_pitch == 0 ? 1 : box.positions;
  const Bursts bursts = panel.along_axis
                            ? Bursts{lanes, positions * element_bytes, lane_stride * element_bytes,
                                     panel.lane_pitch * element_bytes}
                            : Bursts{positions, lanes * element_bytes, axis_stride * element_bytes,
                                     panel.axis_pitch * element_bytes};
  const bool packed = bursts.gm_pitch == bursts.bytes && bursts.ub_pitch == bursts.bytes;
  return packed || bursts.count == 1 ? OneBurst(bursts.count * bursts.bytes) : bursts;
}

// The bursts that one instruction can take, and the gaps between them. The GM gap is a uint32, so
// bursts that repeat, overlap or lie 4 GiB apart go one at a time.
struct BurstGroup {
  uint16_t count;
  uint32_t gm_gap_bytes;
  uint32_t ub_gap_blocks;
};

__aicore__ inline BurstGroup NextGroup(const Bursts& bursts, uint32_t done) {
  constexpr uint32_t kMaxBursts = 4095;
  const int64_t gm_gap = bursts.gm_pitch - bursts.bytes;
  if (gm_gap < 0 || gm_gap > int64_t{UINT32_MAX}) return {1, 0, 0};
  return {static_cast<uint16_t>(Smaller(bursts.count - done, uint32_t{kMaxBursts})),
          static_cast<uint32_t>(gm_gap), (bursts.ub_pitch - bursts.bytes) / kBlockBytes};
}

template <typename T>
__aicore__ inline AscendC::GlobalTensor<T> GlobalAt(GM_ADDR address) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

// Fills the rest of each burst's last block with copies of `padding`.
template <typename T>
__aicore__ inline void LoadPadded(const Bytes& destination, GM_ADDR source, const Bursts& bursts,
                                  T padding) {
  const uint32_t padding_bytes = RoundUpTo(bursts.bytes, kBlockBytes) - bursts.bytes;
  const AscendC::DataCopyPadExtParams<T> pad(
      true, 0, static_cast<uint8_t>(padding_bytes / sizeof(T)), padding);
  for (uint32_t done = 0; done < bursts.count;) {
    const BurstGroup group = NextGroup(bursts, done);
    const AscendC::DataCopyExtParams params(group.count, bursts.bytes, group.gm_gap_bytes,
                                            group.ub_gap_blocks, 0);
    AscendC::DataCopyPad(destination[done * bursts.ub_pitch].ReinterpretCast<T>(),
                         GlobalAt<T>(source + done * bursts.gm_pitch), params, pad);
    done += group.count;
  }
}

// Pads with bits that are all 1. Read as an index that does not wrap, that is -1 and never lands.
__aicore__ inline void Load(const Bytes& destination, GM_ADDR source, const Bursts& bursts) {
  LoadPadded(destination, source, bursts, uint8_t{0xFF});
}

// This word is a bad index on every axis, even after wrapping. So are two of them read as an int64.
constexpr int32_t kNoIndex = INT32_MIN;

// Returns how many slots the box spans. The short bursts of an edge box leave whole blocks between
// them, which are filled with kNoIndex too.
__aicore__ inline uint32_t LoadIndices(const Bytes& destination, const ScatterPanel& panel,
                                       const ScatterTask& task, const Box& box, GM_ADDR source) {
  const Bursts bursts = PanelBursts(panel, box, task.inner.strides.indices,
                                    task.axis.strides.indices, task.index_bytes);
  // Survives (bursts.ub_pitch >= bursts.bytes + kBlockBytes true): the load overwrites the fill.
  if (bursts.ub_pitch >= bursts.bytes + kBlockBytes) {
    AscendC::Duplicate(destination.ReinterpretCast<int32_t>(), int32_t{kNoIndex},
                       Signed(panel.bytes / kWordBytes));
    Order<HardEvent::V_MTE2>();
  }
  LoadPadded(destination, source, bursts, kNoIndex);
  return UbSpanBytes(bursts) / task.index_bytes;
}

__aicore__ inline void Store(GM_ADDR destination, const Bytes& source, const Bursts& bursts) {
  for (uint32_t done = 0; done < bursts.count;) {
    const BurstGroup group = NextGroup(bursts, done);
    const AscendC::DataCopyExtParams params(group.count, bursts.bytes, group.ub_gap_blocks,
                                            group.gm_gap_bytes, 0);
    AscendC::DataCopyPad(GlobalAt<uint8_t>(destination + done * bursts.gm_pitch),
                         source[done * bursts.ub_pitch], params);
    done += group.count;
  }
}

}  // namespace ascend_scatter
