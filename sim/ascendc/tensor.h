#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "sim/ascendc/types.h"
#include "sim/instruction.h"

namespace sim {

// Gives the simulator a tensor's memory. A kernel cannot get that, since GetPhyAddr is not
// modelled.
struct TensorAccess {
  template <typename Tensor>
  static const auto& ViewOf(const Tensor& tensor) {
    return tensor.view_;
  }

  template <typename Tensor>
  static Tensor Make(const View& view) {
    Tensor tensor;
    tensor.view_ = view;
    return tensor;
  }
};

template <typename Tensor>
const auto& ViewOf(const Tensor& tensor) {
  return TensorAccess::ViewOf(tensor);
}

}  // namespace sim

namespace AscendC {

template <typename T>
class LocalTensor {
  static_assert(sim::kIsStorageType<T>, "A2/A3 kernels have no tensors of this type");

 public:
  T GetValue(const uint32_t index, sim::Site site = sim::Site::Here()) const {
    const uint64_t offset = uint64_t{index} * sizeof(T);
    if (NeedsCheck(offset)) {
      sim::CheckScalarLoad(view_, offset, sizeof(T), site);
    } else {
      view_.watchdog->Count(site);
    }
    view_.scalar->Load(view_.address + static_cast<uint32_t>(offset));
    T value;
    std::memcpy(&value, view_.data + offset, sizeof(T));
    return value;
  }

  template <typename T1>
  void SetValue(const uint32_t index, const T1 value, sim::Site site = sim::Site::Here()) const {
    static_assert(std::is_same_v<T1, T>,
                  "convert the value first: the device compiler refuses some implicit conversions");
    const uint64_t offset = uint64_t{index} * sizeof(T);
    if (NeedsCheck(offset)) {
      sim::CheckScalarStore(view_, offset, sizeof(T), site);
    } else {
      view_.watchdog->Count(site);
    }
    view_.scalar->Store(view_.address + static_cast<uint32_t>(offset));
    std::memcpy(view_.data + offset, &value, sizeof(T));
  }

  LocalTensor operator[](const sim::WithSite<uint32_t> offset) const {
    const uint64_t bytes = uint64_t{offset.value} * sizeof(T);
    if (bytes >= view_.bytes) {
      sim::Fail(offset.site, sim::kOutOfBounds, "operator[] on pipe S starts a view at ",
                sim::UbAddress(view_.address + bytes), ", past the end of the ", view_.bytes,
                "-byte tensor at ", sim::UbAddress(view_.address));
    }
    LocalTensor rest = *this;
    rest.view_.data += bytes;
    rest.view_.address += static_cast<uint32_t>(bytes);
    rest.view_.bytes -= static_cast<uint32_t>(bytes);
    return rest;
  }

  template <typename CAST_T>
  LocalTensor<CAST_T> ReinterpretCast() const {
    sim::View view = view_;
    view.checked |= view.address % sizeof(CAST_T) != 0;
    return sim::TensorAccess::Make<LocalTensor<CAST_T>>(view);
  }

  uint32_t GetSize() const { return view_.bytes / sizeof(T); }

 private:
  friend struct sim::TensorAccess;

  bool NeedsCheck(uint64_t offset) const {
    return view_.checked || offset + sizeof(T) > view_.bytes;
  }

  sim::View view_;
};

// GetValue and SetValue are left out: they go through a per-core cache that is coherent neither
// with other cores nor with DMA.
template <typename T>
class GlobalTensor {
  static_assert(sim::kIsStorageType<T>, "A2/A3 kernels have no tensors of this type");

 public:
  void SetGlobalBuffer(__gm__ T* buffer) { view_ = {reinterpret_cast<uintptr_t>(buffer)}; }

  void SetGlobalBuffer(__gm__ T* buffer, uint64_t bufferSize) {
    view_ = {reinterpret_cast<uintptr_t>(buffer), bufferSize * sizeof(T)};
  }

  GlobalTensor operator[](const uint64_t offset) const {
    const uint64_t bytes = offset * sizeof(T);
    GlobalTensor rest;
    rest.view_ = {view_.address + bytes, view_.bytes - std::min(view_.bytes, bytes)};
    return rest;
  }

 private:
  friend struct sim::TensorAccess;

  sim::GmView view_;
};

}  // namespace AscendC
