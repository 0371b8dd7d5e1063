#include "sim/queue.h"

namespace sim {

Queue::Queue(UnifiedBuffer& ub, PipeOrder& order, Event filled, size_t depth, size_t buffer_count,
             uint32_t buffer_bytes)
    : ub_(&ub), order_(&order), filled_(filled), depth_(depth) {
  if (buffer_count == 0) Fail(kBadParameter, "InitBuffer gives a queue no buffers");
  for (size_t i = 0; i < buffer_count; ++i) {
    slots_.push_back({&ub.Allocate(buffer_bytes), State::kFree, std::nullopt});
  }
}

View Queue::Alloc() {
  for (size_t tried = 0; tried < slots_.size(); ++tried) {
    Slot& slot = slots_[next_++ % slots_.size()];
    if (slot.state != State::kFree) continue;
    AwaitFlag(slot, emptied());
    slot.state = State::kHeld;
    ub_->SpanAt(slot.buffer->address, slot.buffer->bytes).Poison();
    return ub_->ViewOf(*slot.buffer);
  }
  Fail(kQueueMisuse, "AllocTensor would spin forever: the ", filled_, " queue at ",
       UbAddress(slots_.front().buffer->address), " has no free buffer");
}

void Queue::EnQue(const View& view) {
  Slot& slot = HeldSlot("EnQue", view);
  if (queued_.size() == depth_) {
    Fail(kQueueMisuse, "EnQue of ", UbAddress(view.address), " passes the depth, ", depth_,
         ", of its ", filled_, " queue");
  }
  Release(slot, State::kQueued, filled_);
  queued_.push_back(&slot);
}

View Queue::DeQue() {
  if (queued_.empty()) {
    Fail(kQueueMisuse, "DeQue on the empty ", filled_, " queue at ",
         UbAddress(slots_.front().buffer->address));
  }
  Slot& slot = *queued_.front();
  queued_.pop_front();
  AwaitFlag(slot, filled_);
  slot.state = State::kHeld;
  return ub_->ViewOf(*slot.buffer);
}

void Queue::Free(const View& view) {
  Release(HeldSlot("FreeTensor", view), State::kFree, emptied());
}

void Queue::Close() {
  for (Slot& slot : slots_) {
    if (slot.state != State::kFree) {
      Fail(kQueueMisuse, "the buffer at ", UbAddress(slot.buffer->address), " of a ", filled_,
           " queue is never freed");
    }
    AwaitFlag(slot, emptied());
  }
}

Queue::Slot& Queue::HeldSlot(const char* call, const View& view) {
  for (Slot& slot : slots_) {
    if (slot.buffer != view.buffer) continue;
    if (slot.state == State::kHeld && view.lease == slot.buffer->lease) return slot;
    Fail(kQueueMisuse, call, " of ", UbAddress(view.address), ", which the ", filled_,
         " queue already took back");
  }
  Fail(kQueueMisuse, call, " of ", UbAddress(view.address), ", which is not from this ", filled_,
       " queue");
}

void Queue::Release(Slot& slot, State state, Event event) {
  const int id = order_->ReserveId(event);
  order_->SetFlag(event, id);
  slot.flag_id = id;
  slot.state = state;
  ++slot.buffer->lease;
}

void Queue::AwaitFlag(Slot& slot, Event event) {
  if (!slot.flag_id) return;
  order_->WaitFlag(event, *slot.flag_id);
  order_->ReleaseId(event, *slot.flag_id);
  slot.flag_id.reset();
}

}  // namespace sim
