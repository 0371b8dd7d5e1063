// Kernels that would never end on a device.
#include "tests/simulator/bench.h"

namespace samples {

// Always: unpaired flag: pipe S would wait forever for flag V_S id 0
SAMPLE_KERNEL(lone_wait) {
  const TEventID id = k.pipe.FetchEventID(HardEvent::V_S);
  if (!k.faulty()) SetFlag<HardEvent::V_S>(id);
  WaitFlag<HardEvent::V_S>(id);  // <- fault
}

// Always: unpaired flag: pipe MTE2 would wait forever for flag V_MTE2 id 0
SAMPLE_KERNEL(wait_in_wrong_direction) {
  const TEventID id = k.pipe.FetchEventID(HardEvent::V_MTE2);
  SetFlag<HardEvent::MTE2_V>(k.pipe.FetchEventID(HardEvent::MTE2_V));
  if (k.faulty()) WaitFlag<HardEvent::V_MTE2>(id);  // <- fault
  WaitFlag<HardEvent::MTE2_V>(id);
}

// Always: queue misuse: AllocTensor would spin forever: the MTE2_V .* UB 0x1000
SAMPLE_KERNEL(alloc_with_none_free) {
  InputQueue queue(k, k.Pick<uint8_t>(2, 1));
  const LocalTensor<int32_t> first = queue.Take();
  queue.GiveBack(queue.AllocTensor<int32_t>());  // <- fault
  queue.GiveBack(first);
}

// Always: queue misuse: DeQue on the empty MTE2_V queue at UB 0x1000
SAMPLE_KERNEL(deque_when_empty) {
  InputQueue queue(k, 1);
  if (!k.faulty()) queue.EnQue(queue.Take());
  queue.GiveBack(queue.DeQue<int32_t>());  // <- fault
}

// Always: endless loop: the core is still running after 10000 calls
SAMPLE_KERNEL(polling_ub) {
  k.a.SetValue(0, k.Pick(1, 0));
  while (k.a.GetValue(0) == 0) continue;  // <- fault
}

// Always: endless loop
SAMPLE_KERNEL(loop_that_never_advances) {
  for (uint32_t i = 0; i < 8; i += k.Pick(1U, 0U)) k.a.SetValue(i, 0);  // <- fault
}

// Always: endless loop
SAMPLE_KERNEL(endless_barriers) {
  while (k.faulty()) PipeBarrier<PIPE_V>();  // <- fault
}

}  // namespace samples
