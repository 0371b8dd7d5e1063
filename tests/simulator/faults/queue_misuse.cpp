// Tensors and queues used out of turn.
#include "tests/simulator/bench.h"

namespace samples {

// Always: queue misuse: EnQue of UB 0x1020 passes the depth
SAMPLE_KERNEL(enque_past_depth) {
  InputQueue queue(k, 2);
  queue.EnQue(queue.Take());
  if (!k.faulty()) queue.GiveBack(queue.DeQue<int32_t>());
  queue.EnQue(queue.Take());  // <- fault
  queue.GiveBack(queue.DeQue<int32_t>());
}

// Always: queue misuse: Adds on pipe V reads UB 0x1000 .* freed
SAMPLE_KERNEL(use_after_free) {
  InputQueue queue(k, 1);
  const LocalTensor<int32_t> tensor = queue.Load(k);
  if (k.faulty()) queue.GiveBack(tensor);
  Adds(k.a, tensor, 1, 8);  // <- fault
  queue.GiveBack(tensor);
}

// Always: queue misuse: GetValue on pipe S reads UB 0x1000 .* freed
SAMPLE_KERNEL(scalar_use_after_free) {
  InputQueue queue(k, 1);
  const LocalTensor<int32_t> tensor = queue.Load(k);
  if (k.faulty()) queue.GiveBack(tensor);
  PipeBarrier<PIPE_ALL>();
  tensor.GetValue(0);  // <- fault
  queue.GiveBack(tensor);
}

// Always: queue misuse: FreeTensor of UB 0x1000, .* already took back
SAMPLE_KERNEL(double_free) {
  InputQueue queue(k, 1);
  LocalTensor<int32_t> tensor = queue.Take();
  queue.FreeTensor(tensor);                  // <- earlier
  if (k.faulty()) queue.FreeTensor(tensor);  // <- fault
}

// Always: queue misuse: FreeTensor of UB 0x1000, which is not from this
SAMPLE_KERNEL(free_to_wrong_queue) {
  InputQueue queue(k, 1);
  InputQueue other(k, 1);
  LocalTensor<int32_t> tensor = queue.Take();
  (k.faulty() ? other : queue).FreeTensor(tensor);  // <- fault
}

// Always: queue misuse: a V_MTE3 queue is used before InitBuffer
SAMPLE_KERNEL(queue_without_buffers) {
  TQue<TPosition::VECOUT, 1> queue;
  if (!k.faulty()) k.pipe.InitBuffer(queue, 1, 32);
  LocalTensor<int32_t> tensor = queue.AllocTensor<int32_t>();  // <- fault
  queue.FreeTensor(tensor);
}

// Always: queue misuse: Duplicate on pipe V writes UB 0x0 after its TPipe has gone
SAMPLE_KERNEL(use_after_tpipe) {
  if (k.faulty()) k.owned_pipe.reset();
  Duplicate(k.a, 0, 8);  // <- fault
}

}  // namespace samples
