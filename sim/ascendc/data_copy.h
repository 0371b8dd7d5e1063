#pragma once

#include <cstdint>

#include "sim/ascendc/tensor.h"
#include "sim/memory/dma.h"

namespace AscendC {

struct DataCopyExtParams {
  DataCopyExtParams() = default;
  DataCopyExtParams(const uint16_t count, const uint32_t len, const uint32_t srcStrideIn,
                    const uint32_t dstStrideIn, const uint32_t rsvIn)
      : blockCount(count),
        blockLen(len),
        srcStride(srcStrideIn),
        dstStride(dstStrideIn),
        rsv(rsvIn) {}

  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  uint32_t srcStride = 0;
  uint32_t dstStride = 0;
  uint32_t rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
  DataCopyPadExtParams() = default;
  DataCopyPadExtParams(const bool isPadValue, const uint8_t leftPadValue,
                       const uint8_t rightPadValue, T padValue)
      : isPad(isPadValue),
        leftPadding(leftPadValue),
        rightPadding(rightPadValue),
        paddingValue(padValue) {}

  bool isPad = false;
  uint8_t leftPadding = 0;
  uint8_t rightPadding = 0;
  T paddingValue{};
};

template <typename T>
void DataCopyPad(const LocalTensor<T>& dstLocal, const GlobalTensor<T>& srcGlobal,
                 const DataCopyExtParams& dataCopyParams, const DataCopyPadExtParams<T>& padParams,
                 sim::Site site = sim::Site::Here()) {
  const sim::Bursts bursts = {sizeof(T), dataCopyParams.blockCount, dataCopyParams.blockLen,
                              dataCopyParams.srcStride, dataCopyParams.dstStride};
  sim::Padding padding = {padParams.isPad, padParams.leftPadding, padParams.rightPadding, 0};
  std::memcpy(&padding.value_bits, &padParams.paddingValue, sizeof(T));
  sim::CopyIn(sim::Instruction("DataCopyPad", sim::Pipe::MTE2, site), sim::ViewOf(dstLocal),
              sim::ViewOf(srcGlobal), bursts, padding);
}

template <typename T>
void DataCopyPad(const GlobalTensor<T>& dstGlobal, const LocalTensor<T>& srcLocal,
                 const DataCopyExtParams& dataCopyParams, sim::Site site = sim::Site::Here()) {
  const sim::Bursts bursts = {sizeof(T), dataCopyParams.blockCount, dataCopyParams.blockLen,
                              dataCopyParams.dstStride, dataCopyParams.srcStride};
  sim::CopyOut(sim::Instruction("DataCopyPad", sim::Pipe::MTE3, site), sim::ViewOf(dstGlobal),
               sim::ViewOf(srcLocal), bursts);
}

template <typename T>
void DataCopy(const LocalTensor<T>& dstLocal, const GlobalTensor<T>& srcGlobal,
              const uint32_t calCount, sim::Site site = sim::Site::Here()) {
  const sim::Instruction copy("DataCopy", sim::Pipe::MTE2, site);
  sim::CopyIn(copy, sim::ViewOf(dstLocal), sim::ViewOf(srcGlobal),
              sim::WholeBlocks(copy, sizeof(T), calCount, sim::ViewOf(srcGlobal)), {});
}

template <typename T>
void DataCopy(const GlobalTensor<T>& dstGlobal, const LocalTensor<T>& srcLocal,
              const uint32_t calCount, sim::Site site = sim::Site::Here()) {
  const sim::Instruction copy("DataCopy", sim::Pipe::MTE3, site);
  sim::CopyOut(copy, sim::ViewOf(dstGlobal), sim::ViewOf(srcLocal),
               sim::WholeBlocks(copy, sizeof(T), calCount, sim::ViewOf(dstGlobal)));
}

template <typename T>
void DataCopy(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal,
              const uint32_t calCount, sim::Site site = sim::Site::Here()) {
  const sim::Instruction copy("DataCopy", sim::Pipe::V, site);
  const uint32_t bytes = sim::WholeBlocks(copy, sizeof(T), calCount, {}).bytes;
  const sim::Span destination = copy.WriteVector(sim::ViewOf(dstLocal), bytes);
  const sim::Span source = copy.ReadVector(sim::ViewOf(srcLocal), bytes);
  copy.RequireDisjoint(destination, source);
  copy.Charge(sim::CurrentPrices().copy.ForBytes(bytes));
  destination.CopyFrom(source);
}

}  // namespace AscendC
