// Transposing, spreading elements to blocks, and gathering blocks.
#pragma once

#include <cstdint>

#include "sim/ascendc/tensor.h"
#include "sim/vector/rearranging.h"

namespace AscendC {

inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransDataTo5HDParams {
  TransDataTo5HDParams() = default;
  TransDataTo5HDParams(const bool dstHighHalfIn, const bool srcHighHalfIn,
                       const uint8_t repeatTimesIn, const uint16_t dstRepStrideIn,
                       const uint16_t srcRepStrideIn)
      : dstHighHalf(dstHighHalfIn),
        srcHighHalf(srcHighHalfIn),
        repeatTimes(repeatTimesIn),
        dstRepStride(dstRepStrideIn),
        srcRepStride(srcRepStrideIn) {}

  bool dstHighHalf = false;
  bool srcHighHalf = false;
  uint8_t repeatTimes = 1;
  uint16_t dstRepStride = 0;
  uint16_t srcRepStride = 0;
};

struct BrcbRepeatParams {
  BrcbRepeatParams() = default;
  BrcbRepeatParams(const uint16_t dstBlkStrideIn, const uint16_t dstRepStrideIn)
      : dstRepStride(dstRepStrideIn), dstBlkStride(dstBlkStrideIn) {}

  uint16_t dstRepStride = 8;
  uint16_t dstBlkStride = 1;
};

struct GatherRepeatParams {
  GatherRepeatParams() = default;
  GatherRepeatParams(const uint8_t dstBlkStrideIn, const uint8_t dstRepStrideIn)
      : dstRepStride(dstRepStrideIn), dstBlkStride(dstBlkStrideIn) {}

  uint16_t dstRepStride = 8;
  uint8_t dstBlkStride = 1;
};

// Neither uses nor changes the mask. The two HighHalf fields matter to 8-bit types only.
template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&dstLocalList)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&srcLocalList)[NCHW_CONV_ADDR_LIST_SIZE],
                    const TransDataTo5HDParams& nchwconvParams,
                    sim::Site site = sim::Site::Here()) {
  static_assert(
      sim::kIsWordType<T> && !std::is_same_v<T, bfloat16_t>,
      "TransDataTo5HD is modelled for 16-bit and 32-bit types, and A2/A3 have none for bfloat16");
  const sim::Instruction transpose("TransDataTo5HD", sim::Pipe::V, site);
  const uint32_t repeats = nchwconvParams.repeatTimes;
  if (repeats == 1 && (nchwconvParams.dstRepStride != 0 || nchwconvParams.srcRepStride != 0)) {
    transpose.Refuse(sim::kBadParameter,
                     "has one repeat and a repeat stride, which hardware adds to every address");
  }
  sim::Blocks out(transpose, sim::Mode::kWrite, repeats, nchwconvParams.dstRepStride);
  for (const LocalTensor<T>& tensor : dstLocalList) out.Add(sim::ViewOf(tensor), 0);
  sim::Blocks in(transpose, sim::Mode::kRead, repeats, nchwconvParams.srcRepStride);
  for (const LocalTensor<T>& tensor : srcLocalList) in.Add(sim::ViewOf(tensor), 0);
  sim::TransposeBlocks(transpose, out, in, sizeof(T));
}

template <typename T>
void Brcb(const LocalTensor<T>& dstLocal, const LocalTensor<T>& src0Local,
          const uint8_t repeatTimes, const BrcbRepeatParams& repeatParams,
          sim::Site site = sim::Site::Here()) {
  static_assert(sim::kIsWordType<T>, "A2/A3 Brcb takes 16-bit and 32-bit types only");
  const sim::Instruction spread("Brcb", sim::Pipe::V, site);
  const sim::Blocks out(spread, sim::Mode::kWrite, repeatTimes, sim::ViewOf(dstLocal),
                        {repeatParams.dstBlkStride, repeatParams.dstRepStride});
  sim::SpreadToBlocks(spread, out, sim::ViewOf(src0Local), sizeof(T));
}

template <typename T>
void Gatherb(const LocalTensor<T>& dstLocal, const LocalTensor<T>& src0Local,
             const LocalTensor<uint32_t>& offsetLocal, const uint8_t repeatTimes,
             const GatherRepeatParams& repeatParams, sim::Site site = sim::Site::Here()) {
  static_assert(sim::kIsOneOf<T, uint16_t, uint32_t>, "A2/A3 Gatherb takes uint16 and uint32 only");
  const sim::Instruction gather("Gatherb", sim::Pipe::V, site);
  const sim::Blocks out(gather, sim::Mode::kWrite, repeatTimes, sim::ViewOf(dstLocal),
                        {repeatParams.dstBlkStride, repeatParams.dstRepStride});
  sim::GatherBlocks(gather, out, sim::ViewOf(src0Local), sim::ViewOf(offsetLocal));
}

}  // namespace AscendC
