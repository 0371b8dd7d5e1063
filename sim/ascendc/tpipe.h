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
  LocalTensor<T> AllocTensor(sim::Site site = sim::Site::Here()) {
    return sim::TensorAccess::Make<LocalTensor<T>>(queue(site).Alloc(site));
  }

  template <typename T>
  bool EnQue(const LocalTensor<T>& tensor, sim::Site site = sim::Site::Here()) {
    queue(site).EnQue(sim::ViewOf(tensor), site);
    return true;
  }

  template <typename T>
  LocalTensor<T> DeQue(sim::Site site = sim::Site::Here()) {
    return sim::TensorAccess::Make<LocalTensor<T>>(queue(site).DeQue(site));
  }

  template <typename T>
  void FreeTensor(LocalTensor<T>& tensor, sim::Site site = sim::Site::Here()) {
    queue(site).Free(sim::ViewOf(tensor), site);
  }

 private:
  friend class TPipe;

  static constexpr sim::Event kFilled = {src == TPosition::VECOUT ? sim::Pipe::V : sim::Pipe::MTE2,
                                         dst == TPosition::VECIN ? sim::Pipe::V : sim::Pipe::MTE3};

  sim::Queue& queue(sim::Site site) const {
    if (queue_ == nullptr) {
      sim::Fail(site, sim::kQueueMisuse, "a ", kFilled, " queue is used before InitBuffer");
    }
    sim::Core::Enter(site);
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
  LocalTensor<T> Get(sim::Site site = sim::Site::Here()) {
    if (view_.buffer == nullptr)
      sim::Fail(site, sim::kQueueMisuse, "a TBuf is used before InitBuffer");
    return sim::TensorAccess::Make<LocalTensor<T>>(view_);
  }

 private:
  friend class TPipe;

  sim::View view_;
};

class TPipe {
 public:
  explicit TPipe(sim::Site site = sim::Site::Here()) : core_(&sim::Core::Enter(site)) {
    core_->OpenTPipe(this, site);
  }
  ~TPipe() { core_->CloseTPipe(); }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;

  template <TPosition src, TPosition dst, int32_t depth>
  bool InitBuffer(TQueBind<src, dst, depth>& que, uint8_t num, uint32_t len,
                  sim::Site site = sim::Site::Here()) {
    que.queue_ = &core_->AddQueue(TQueBind<src, dst, depth>::kFilled, depth, num, len, site);
    return true;
  }

  template <TPosition pos>
  bool InitBuffer(TBuf<pos>& buf, uint32_t len, sim::Site site = sim::Site::Here()) {
    buf.view_ = core_->ub().ViewOf(core_->ub().Allocate(len, site));
    return true;
  }

  TEventID FetchEventID(HardEvent evt, sim::Site site = sim::Site::Here()) {
    return static_cast<TEventID>(core_->order().FetchId(sim::EventOf(evt), site));
  }

  template <HardEvent evt>
  TEventID AllocEventID(sim::Site site = sim::Site::Here()) {
    return static_cast<TEventID>(core_->order().ReserveId(sim::EventOf(evt), site));
  }

  template <HardEvent evt>
  void ReleaseEventID(TEventID id, sim::Site site = sim::Site::Here()) {
    core_->order().ReleaseId(sim::EventOf(evt), id, site);
  }

 private:
  sim::Core* core_;
};

}  // namespace AscendC

// Outside namespace AscendC, as in Huawei's headers.
inline AscendC::TPipe* GetTPipePtr(sim::Site site = sim::Site::Here()) {
  AscendC::TPipe* pipe = sim::Core::Current().tpipe();
  if (pipe == nullptr) sim::Fail(site, sim::kBadParameter, "GetTPipePtr finds no TPipe alive");
  return pipe;
}
