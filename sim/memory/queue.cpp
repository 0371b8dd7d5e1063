#include "sim/memory/queue.h"

namespace sim {

Queue::Queue(UnifiedBuffer& ub, PipeOrder& order, Event filled, size_t depth, size_t buffer_count,
             uint32_t buffer_bytes, Site site)
    : ub_(&ub), order_(&order), filled_(filled), depth_(depth) {
  if (buffer_count == 0) Fail(site, kBadParameter, "InitBuffer gives a queue no buffers");
  for (size_t i = 0; i < buffer_count; ++i) {
    slots_.push_back({&ub.Allocate(buffer_bytes, site), State::kFree, std::nullopt, site});
  }
}

View Queue::Alloc(Site site) {
  for (size_t tried = 0; tried < slots_.size(); ++tried) {
    Slot& slot = slots_[next_++ % slots_.size()];
    if (slot.state != State::kFree) continue;
    ub_->SpanAt(slot.buffer->address, slot.buffer->bytes).Poison();
    return Hold(slot, emptied(), site);
  }
  Fail(site, kQueueMisuse, "AllocTensor would spin forever: the ", filled_, " queue at ",
       UbAddress(slots_.front().buffer->address), " has no free buffer");
}

void Queue::EnQue(const View& view, Site site) {
  Slot& slot = HeldSlot("EnQue", view, site);
  if (queued_.size() == depth_) {
    Fail(site, kQueueMisuse, "EnQue of ", UbAddress(view.address), " passes the depth, ", depth_,
         ", of its ", filled_, " queue");
  }
  Release(slot, State::kQueued, filled_, site);
  queued_.push_back(&slot);
}

View Queue::DeQue(Site site) {
  if (queued_.empty()) {
    Fail(site, kQueueMisuse, "DeQue on the empty ", filled_, " queue at ",
         UbAddress(slots_.front().buffer->address));
  }
  Slot& slot = *queued_.front();
  queued_.pop_front();
  return Hold(slot, filled_, site);
}

void Queue::Free(const View& view, Site site) {
  Release(HeldSlot("FreeTensor", view, site), State::kFree, emptied(), site);
}

void Queue::Close() {
  for (Slot& slot : slots_) {
    if (slot.state != State::kFree) {
      Fail(slot.last_call, kQueueMisuse, "the buffer at ", UbAddress(slot.buffer->address),
           " of a ", filled_, " queue is never freed");
    }
    AwaitFlag(slot, emptied(), slot.last_call);
  }
}

// The view becomes invalid when the buffer is passed on. To catch a later use, its scalar accesses
// are checked even with checks off.
View Queue::Hold(Slot& slot, Event event, Site site) {
  AwaitFlag(slot, event, site);
  slot.state = State::kHeld;
  slot.last_call = site;
  View view = ub_->ViewOf(*slot.buffer);
  view.checked = true;
  return view;
}

Queue::Slot& Queue::HeldSlot(const char* call, const View& view, Site site) {
  for (Slot& slot : slots_) {
    if (slot.buffer != view.buffer) continue;
    if (slot.state == State::kHeld && view.lease == slot.buffer->lease) return slot;
    Fail(site, kQueueMisuse, call, " of ", UbAddress(view.address), ", which the ", filled_,
         " queue already took back at ", slot.last_call);
  }
  Fail(site, kQueueMisuse, call, " of ", UbAddress(view.address), ", which is not from this ",
       filled_, " queue");
}

void Queue::Release(Slot& slot, State state, Event event, Site site) {
  const int id = order_->ReserveId(event, site);
  order_->SetFlag(event, id, site);
  slot.flag_id = id;
  slot.state = state;
  slot.last_call = site;
  ++slot.buffer->lease;
}

void Queue::AwaitFlag(Slot& slot, Event event, Site site) {
  if (!slot.flag_id) return;
  order_->WaitFlag(event, *slot.flag_id, site);
  order_->ReleaseId(event, *slot.flag_id, site);
  slot.flag_id.reset();
}

}  // namespace sim
