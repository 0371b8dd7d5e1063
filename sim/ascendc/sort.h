#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "sim/ascendc/tensor.h"
#include "sim/vector/sorting.h"

namespace AscendC {

struct MrgSort4Info {
  MrgSort4Info() = default;
  MrgSort4Info(const uint16_t elementLengthsIn[4], const bool ifExhaustedSuspensionIn,
               const uint16_t validBitIn, const uint16_t repeatTimesIn,
               sim::Site site = sim::Site::Here())
      : elementLengths{elementLengthsIn[0], elementLengthsIn[1], elementLengthsIn[2],
                       elementLengthsIn[3]},
        ifExhaustedSuspension(ifExhaustedSuspensionIn),
        validBit(validBitIn),
        repeatTimes(static_cast<uint8_t>(repeatTimesIn)) {
    if (repeatTimes != repeatTimesIn) {
      sim::Fail(site, sim::kBadParameter,
                "MrgSort4Info keeps only 8 bits of repeatTimes = ", repeatTimesIn);
    }
  }

  uint16_t elementLengths[4] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  uint8_t repeatTimes = 1;
};

template <typename T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& src1In, const LocalTensor<T>& src2In,
                 const LocalTensor<T>& src3In, const LocalTensor<T>& src4In,
                 sim::Site site = sim::Site::Here())
      : src1(src1In[{0, site}]),
        src2(src2In[{0, site}]),
        src3(src3In[{0, site}]),
        src4(src4In[{0, site}]) {}

  LocalTensor<T> src1;
  LocalTensor<T> src2;
  LocalTensor<T> src3;
  LocalTensor<T> src4;
};

template <typename T>
void Sort32(const LocalTensor<T>& dstLocal, const LocalTensor<T>& src0Local,
            const LocalTensor<uint32_t>& src1Local, const int32_t repeatTimes,
            sim::Site site = sim::Site::Here()) {
  static_assert(std::is_same_v<T, float>, "sorting is modelled for float scores");
  sim::SortGroups({"Sort32", sim::Pipe::V, site}, sim::ViewOf(dstLocal), sim::ViewOf(src0Local),
                  sim::ViewOf(src1Local), repeatTimes);
}

template <typename T>
void MrgSort(const LocalTensor<T>& dstLocal, const MrgSortSrcList<T>& srcLocal,
             const MrgSort4Info& params, sim::Site site = sim::Site::Here()) {
  static_assert(std::is_same_v<T, float>, "sorting is modelled for float scores");
  const sim::Instruction merge("MrgSort", sim::Pipe::V, site);
  if (params.ifExhaustedSuspension) {
    merge.Refuse(sim::kNotModelled, "is modelled without suspension");
  }
  const uint16_t* lengths = params.elementLengths;
  sim::MergeLists(merge, sim::ViewOf(dstLocal),
                  {{{sim::ViewOf(srcLocal.src1), lengths[0]},
                    {sim::ViewOf(srcLocal.src2), lengths[1]},
                    {sim::ViewOf(srcLocal.src3), lengths[2]},
                    {sim::ViewOf(srcLocal.src4), lengths[3]}}},
                  params.validBit, params.repeatTimes);
}

}  // namespace AscendC
