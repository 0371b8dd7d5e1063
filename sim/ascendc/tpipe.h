// TPipe, and the buffers and queues that it hands out.
#pragma once

#include <cstdint>

#include "sim/ascendc/sync.h"
#include "sim/ascendc/tensor.h"
#include "sim/core.h"

namespace AscendC {

enum class TPosition : uint8_t { GM, VECIN, VECOUT, VECCALC };
using QuePosition = TPosition;

template <TPosition src, TPosition dst, int32_t depth>
class TQueBind {
  static_assert(depth > 0, "a queue of depth 0 is not modelled");
  static_assert((src == TPosition::GM && dst == TPosition::VECIN) ||
                    (src == TPosition::VECOUT && dst == TPosition::GM) ||
                    (src == TPosition::VECIN && dst == TPosition::VECOUT),
                "only VECIN, VECOUT and VECIN-to-VECOUT queues are modelled");

 public:
  template <typename T>
  LocalTensor<T> AllocTensor() {
    return sim::TensorAccess::Make<LocalTensor<T>>(queue().Alloc());
  }

  template <typename T>
  bool EnQue(const LocalTensor<T>& tensor) {
    queue().EnQue(sim::ViewOf(tensor));
    return true;
  }

  template <typename T>
  LocalTensor<T> DeQue() {
    return sim::TensorAccess::Make<LocalTensor<T>>(queue().DeQue());
  }

  template <typename T>
  void FreeTensor(LocalTensor<T>& tensor) {
    queue().Free(sim::ViewOf(tensor));
  }

 private:
  friend class TPipe;

  static constexpr sim::Event kFilled = {src == TPosition::VECOUT ? sim::Pipe::V : sim::Pipe::MTE2,
                                         dst == TPosition::VECIN ? sim::Pipe::V : sim::Pipe::MTE3};

  sim::Queue& queue() const {
    if (queue_ == nullptr) {
      sim::Fail(sim::kQueueMisuse, "a ", kFilled, " queue is used before InitBuffer");
    }
    return *queue_;
  }

  sim::Queue* queue_ = nullptr;
};

template <TPosition pos, int32_t depth>
class TQue : public TQueBind<pos == TPosition::VECIN ? TPosition::GM : pos,
                             pos == TPosition::VECIN ? pos : TPosition::GM, depth> {};

template <TPosition pos = TPosition::VECCALC>
class TBuf {
  static_assert(pos != TPosition::GM, "a TBuf lives in UB");

 public:
  template <typename T>
  LocalTensor<T> Get() {
    if (view_.buffer == nullptr) sim::Fail(sim::kQueueMisuse, "a TBuf is used before InitBuffer");
    return sim::TensorAccess::Make<LocalTensor<T>>(view_);
  }

 private:
  friend class TPipe;

  sim::View view_;
};

class TPipe {
 public:
  TPipe() : core_(&sim::Core::Current()) { core_->OpenTPipe(this); }
  ~TPipe() { core_->CloseTPipe(); }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;

  template <TPosition src, TPosition dst, int32_t depth>
  bool InitBuffer(TQueBind<src, dst, depth>& que, uint8_t num, uint32_t len) {
    que.queue_ = &core_->AddQueue(TQueBind<src, dst, depth>::kFilled, depth, num, len);
    return true;
  }

  template <TPosition pos>
  bool InitBuffer(TBuf<pos>& buf, uint32_t len) {
    buf.view_ = core_->ub().ViewOf(core_->ub().Allocate(len));
    return true;
  }

  TEventID FetchEventID(HardEvent evt) {
    return static_cast<TEventID>(core_->order().LowestFreeId(sim::EventOf(evt)));
  }

  template <HardEvent evt>
  TEventID AllocEventID() {
    return static_cast<TEventID>(core_->order().ReserveId(sim::EventOf(evt)));
  }

  template <HardEvent evt>
  void ReleaseEventID(TEventID id) {
    core_->order().ReleaseId(sim::EventOf(evt), id);
  }

 private:
  sim::Core* core_;
};

}  // namespace AscendC

// Global, as in Huawei's headers.
inline AscendC::TPipe* GetTPipePtr() { return sim::Core::Current().tpipe(); }
