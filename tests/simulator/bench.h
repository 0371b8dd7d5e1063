// What every sample kernel starts with: GM to read and to write, a workspace, and four UB buffers.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "kernel_operator.h"
#include "op_kernel/primitives/arithmetic_mode.h"
#include "op_kernel/primitives/sync.h"

namespace samples {

using namespace AscendC;  // NOLINT(google-build-using-namespace)
using ascend_scatter::Order;
using ascend_scatter::VectorBarrier;

inline constexpr uint32_t kWords = 256;
inline constexpr uint32_t kBytes = kWords * sizeof(int32_t);

// `a`, `b`, `c` and `d` start at UB 0x0, 0x400, 0x800 and 0xc00.
struct Bench {
  Bench(GM_ADDR source_address, GM_ADDR target_address, GM_ADDR workspace_address,
        int variant_number)
      : source_bytes(source_address),
        target_bytes(target_address),
        workspace_bytes(workspace_address),
        variant(variant_number) {
    for (LocalTensor<int32_t>* tensor : {&a, &b, &c, &d}) *tensor = Allocate<int32_t>(kBytes);
  }

  // Only `a` has a buffer after this.
  void CrossBarrier(sim::Site site = sim::Site::Here()) {
    owned_pipe.reset();
    mode.reset();
    SyncAll(site);
    mode.emplace();
    owned_pipe.emplace();
    a = Allocate<int32_t>(kBytes);
  }

  template <typename T>
  LocalTensor<T> Allocate(uint32_t bytes) {
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, bytes);
    return buffer.Get<T>();
  }

  template <typename T>
  static GlobalTensor<T> Global(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<T*>(address));
    return tensor;
  }

  GlobalTensor<int32_t> source() const { return Global<int32_t>(source_bytes); }
  GlobalTensor<int32_t> target() const { return Global<int32_t>(target_bytes); }
  GlobalTensor<int32_t> workspace() const { return Global<int32_t>(workspace_bytes); }

  // Leaves nothing unordered.
  static void Fill(const LocalTensor<int32_t>& tensor, int32_t value = 0) {
    Duplicate(tensor, value, kWords);
    PipeBarrier<PIPE_ALL>();
  }

  // For a kernel with a fault: variant 1 has it, and variant 0 is the same kernel mended.
  bool faulty() const { return variant == 1; }

  template <typename T>
  T Pick(T mended, T broken) const {
    return faulty() ? broken : mended;
  }

  template <HardEvent kEvent>
  void OrderUnlessFaulty() const {
    if (!faulty()) Order<kEvent>();
  }

  template <pipe_t kPipe>
  void BarrierUnlessFaulty() const {
    if (!faulty()) PipeBarrier<kPipe>();
  }

  GM_ADDR source_bytes;
  GM_ADDR target_bytes;
  GM_ADDR workspace_bytes;
  int variant;
  int launch = 0;
  bool ends_with_full_mask = true;  // Whether the harness sees to that, at no cost in time.
  std::optional<ascend_scatter::ArithmeticMode> mode{std::in_place};
  std::optional<TPipe> owned_pipe{std::in_place};
  TPipe& pipe = *GetTPipePtr();
  LocalTensor<int32_t> a;
  LocalTensor<int32_t> b;
  LocalTensor<int32_t> c;
  LocalTensor<int32_t> d;
};

inline LocalTensor<float> Floats(const LocalTensor<int32_t>& words) {
  return words.ReinterpretCast<float>();
}

inline LocalTensor<uint32_t> Unsigned(const LocalTensor<int32_t>& words) {
  return words.ReinterpretCast<uint32_t>();
}

// The 16 addresses of a TransDataTo5HD, `step` blocks apart.
template <typename T>
struct BlockList {
  explicit BlockList(const LocalTensor<T>& first, uint32_t step = 1) {
    for (uint32_t i = 0; i < 16; ++i) blocks[i] = first[i * step * uint32_t{32 / sizeof(T)}];
  }

  LocalTensor<T> blocks[16];
};

// The first one's buffers start at UB 0x1000.
template <TPosition kPosition>
struct SmallQueue : TQue<kPosition, 1> {
  SmallQueue(Bench& k, uint8_t buffers) { k.pipe.InitBuffer(*this, buffers, 32); }

  LocalTensor<int32_t> Take() { return this->template AllocTensor<int32_t>(); }
  void GiveBack(LocalTensor<int32_t> tensor) { this->FreeTensor(tensor); }

  LocalTensor<int32_t> Load(const Bench& k) {
    const LocalTensor<int32_t> tensor = Take();
    DataCopy(tensor, k.source(), 8);
    this->EnQue(tensor);
    return this->template DeQue<int32_t>();
  }
};

using InputQueue = SmallQueue<TPosition::VECIN>;
using OutputQueue = SmallQueue<TPosition::VECOUT>;

using Kernel = void (*)(Bench&);

inline std::map<std::string, Kernel>& Kernels() {
  static std::map<std::string, Kernel> kernels;
  return kernels;
}

inline bool Register(const char* name, Kernel kernel) noexcept {
  return Kernels().emplace(name, kernel).second;
}

}  // namespace samples

#define SAMPLE_KERNEL(name)                                       \
  static void name(Bench& k);                                     \
  static const bool name##_registered = Register(#name, &(name)); \
  static void name(Bench& k)
