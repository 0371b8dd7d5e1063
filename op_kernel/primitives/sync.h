// All of the kernel's synchronisation. It is built with the compiler's auto-sync off.
#pragma once

#include "inlining.h"
#include "kernel_operator.h"

namespace ascend_scatter {

using AscendC::HardEvent;

// For X_Y: what has been issued to pipe X finishes before pipe Y starts what is issued next. Only
// Y waits, so a transfer issued right after this still overlaps the work that follows it.
// Ordering is transitive.
template <HardEvent kEvent>
SCATTER_INLINE void Order() {
  const int32_t id = static_cast<uint8_t>(GetTPipePtr()->FetchEventID(kEvent));
  AscendC::SetFlag<kEvent>(id);
  AscendC::WaitFlag<kEvent>(id);
}

// Two orders between the same pipes, in opposite directions. Neither waits for the other's wait, so
// one pipe can fill a buffer while the other still empties the second.
template <HardEvent kFirst, HardEvent kSecond>
SCATTER_INLINE void OrderBothWays() {
  const int32_t id = static_cast<uint8_t>(GetTPipePtr()->FetchEventID(kFirst));
  AscendC::SetFlag<kFirst>(id);
  Order<kSecond>();
  AscendC::WaitFlag<kFirst>(id);
}

// A vector instruction may start before the one ahead of it has finished.
SCATTER_INLINE void VectorBarrier() { AscendC::PipeBarrier<PIPE_V>(); }

}  // namespace ascend_scatter
