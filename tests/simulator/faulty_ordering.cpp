// Kernels with faults of synchronisation: within a core, in its queues, and between cores.
#include "tests/simulator/bench.h"

namespace samples {

SAMPLE_KERNEL(no_mte2_v) {
  DataCopy(k.a, k.source(), 8);
  k.OrderUnlessFaulty<HardEvent::MTE2_V>();
  Adds(k.b, k.a, 1, 8);
}

SAMPLE_KERNEL(no_mte2_s) {
  DataCopy(k.a, k.source(), 8);
  k.OrderUnlessFaulty<HardEvent::MTE2_S>();
  k.a.GetValue(3);
}

SAMPLE_KERNEL(no_mte2_mte3) {
  DataCopy(k.a, k.source(), 8);
  k.OrderUnlessFaulty<HardEvent::MTE2_MTE3>();
  DataCopy(k.target(), k.a, 8);
}

SAMPLE_KERNEL(no_v_s) {
  Duplicate(k.a, 0, 8);
  k.OrderUnlessFaulty<HardEvent::V_S>();
  k.a.GetValue(3);
}

SAMPLE_KERNEL(no_v_mte2) {
  Adds(k.b, k.a, 1, 8);
  k.OrderUnlessFaulty<HardEvent::V_MTE2>();
  DataCopy(k.a, k.source(), 8);
}

SAMPLE_KERNEL(no_v_mte3) {
  Duplicate(k.a, 0, 8);
  k.OrderUnlessFaulty<HardEvent::V_MTE3>();
  DataCopy(k.target(), k.a, 8);
}

SAMPLE_KERNEL(no_s_v) {
  k.a.SetValue(3, 1);
  k.OrderUnlessFaulty<HardEvent::S_V>();
  Adds(k.b, k.a, 1, 8);
}

SAMPLE_KERNEL(no_s_mte2) {
  Bench::Fill(k.a);
  k.a.GetValue(3);
  k.OrderUnlessFaulty<HardEvent::S_MTE2>();
  DataCopy(k.a, k.source(), 8);
}

SAMPLE_KERNEL(no_s_mte3) {
  Bench::Fill(k.a);
  k.a.SetValue(3, 1);
  k.OrderUnlessFaulty<HardEvent::S_MTE3>();
  DataCopy(k.target(), k.a, 8);
}

SAMPLE_KERNEL(no_mte3_s) {
  Bench::Fill(k.a);
  DataCopy(k.target(), k.a, 8);
  k.OrderUnlessFaulty<HardEvent::MTE3_S>();
  k.a.SetValue(3, 1);
}

SAMPLE_KERNEL(no_mte3_v) {
  Bench::Fill(k.a);
  DataCopy(k.target(), k.a, 8);
  k.OrderUnlessFaulty<HardEvent::MTE3_V>();
  Duplicate(k.a, 1, 8);
}

SAMPLE_KERNEL(no_mte3_mte2_through_gm) {
  Bench::Fill(k.a);
  DataCopy(k.target(), k.a, 16);
  k.OrderUnlessFaulty<HardEvent::MTE3_MTE2>();
  DataCopy(k.b, k.target()[12], 8);
}

SAMPLE_KERNEL(no_v_barrier) {
  Duplicate(k.a, 0, 8);
  k.BarrierUnlessFaulty<PIPE_V>();
  Adds(k.b, k.a, 1, 8);
}

SAMPLE_KERNEL(no_v_barrier_before_in_place) {
  Bench::Fill(k.a);
  Adds(k.b, k.a, 1, 8);
  k.BarrierUnlessFaulty<PIPE_V>();
  Adds(k.a, k.a, 1, 8);
}

SAMPLE_KERNEL(no_mte2_barrier) {
  DataCopy(k.a, k.source(), 16);
  k.BarrierUnlessFaulty<PIPE_MTE2>();
  DataCopy(k.a[8], k.source(), 8);
}

SAMPLE_KERNEL(no_mte3_barrier) {
  Bench::Fill(k.a);
  DataCopy(k.target(), k.a, 8);
  k.BarrierUnlessFaulty<PIPE_MTE3>();
  DataCopy(k.target()[7], k.a, 8);
}

// A wait holds back only its own pipe, and a set holds back nothing.
SAMPLE_KERNEL(flag_mistaken_for_barrier) {
  Duplicate(k.a, 0, 8);
  Order<HardEvent::V_MTE3>();
  k.BarrierUnlessFaulty<PIPE_V>();
  Adds(k.b, k.a, 1, 8);
}

SAMPLE_KERNEL(flag_set_too_early) {
  if (k.faulty()) SetFlag<HardEvent::MTE2_V>(0);
  DataCopy(k.a, k.source(), 8);
  if (!k.faulty()) SetFlag<HardEvent::MTE2_V>(0);
  WaitFlag<HardEvent::MTE2_V>(0);
  Adds(k.b, k.a, 1, 8);
}

SAMPLE_KERNEL(chain_in_wrong_order) {
  DataCopy(k.a, k.source(), 8);
  Order<HardEvent::V_S>();
  Order<HardEvent::MTE2_V>();
  k.OrderUnlessFaulty<HardEvent::V_S>();
  k.a.GetValue(0);
}

SAMPLE_KERNEL(lone_wait) {
  SetFlag<HardEvent::V_S>(0);
  WaitFlag<HardEvent::V_S>(k.Pick(0, 1));
}

SAMPLE_KERNEL(lone_set) {
  SetFlag<HardEvent::MTE3_V>(2);
  if (!k.faulty()) WaitFlag<HardEvent::MTE3_V>(2);
}

// FetchEventID does not reserve its id.
SAMPLE_KERNEL(set_twice) {
  const auto take = [&] {
    return k.faulty() ? k.pipe.FetchEventID(HardEvent::S_V) : k.pipe.AllocEventID<HardEvent::S_V>();
  };
  const TEventID first = take();
  const TEventID second = take();
  SetFlag<HardEvent::S_V>(first);
  SetFlag<HardEvent::S_V>(second);
  WaitFlag<HardEvent::S_V>(first);
  WaitFlag<HardEvent::S_V>(second);
  k.pipe.ReleaseEventID<HardEvent::S_V>(first);
  k.pipe.ReleaseEventID<HardEvent::S_V>(second);
}

SAMPLE_KERNEL(reserved_flag_id) {
  SetFlag<HardEvent::V_S>(k.Pick(5, 6));
  WaitFlag<HardEvent::V_S>(k.Pick(5, 6));
}

// Its buffers start at UB 0x1000.
struct InputQueue : TQue<TPosition::VECIN, 1> {
  InputQueue(Bench& k, uint8_t buffers) { k.pipe.InitBuffer(*this, buffers, 32); }

  LocalTensor<int32_t> Take() { return AllocTensor<int32_t>(); }
  void GiveBack(LocalTensor<int32_t> tensor) { FreeTensor(tensor); }

  LocalTensor<int32_t> Load(const Bench& k) {
    const LocalTensor<int32_t> tensor = Take();
    DataCopy(tensor, k.source(), 8);
    EnQue(tensor);
    return DeQue<int32_t>();
  }
};

SAMPLE_KERNEL(queue_does_not_order_scalar) {
  InputQueue queue(k, 2);
  const LocalTensor<int32_t> tensor = queue.Load(k);
  k.OrderUnlessFaulty<HardEvent::V_S>();
  tensor.GetValue(0);
  queue.GiveBack(tensor);
}

SAMPLE_KERNEL(alloc_with_none_free) {
  InputQueue queue(k, k.Pick<uint8_t>(2, 1));
  const LocalTensor<int32_t> first = queue.Take();
  queue.GiveBack(queue.Take());
  queue.GiveBack(first);
}

SAMPLE_KERNEL(enque_past_depth) {
  InputQueue queue(k, 2);
  queue.EnQue(queue.Take());
  if (!k.faulty()) queue.GiveBack(queue.DeQue<int32_t>());
  queue.EnQue(queue.Take());
  queue.GiveBack(queue.DeQue<int32_t>());
}

SAMPLE_KERNEL(deque_when_empty) {
  InputQueue queue(k, 1);
  if (!k.faulty()) queue.EnQue(queue.Take());
  queue.GiveBack(queue.DeQue<int32_t>());
}

SAMPLE_KERNEL(use_after_free) {
  InputQueue queue(k, 1);
  const LocalTensor<int32_t> tensor = queue.Load(k);
  if (k.faulty()) queue.GiveBack(tensor);
  Adds(k.a, tensor, 1, 8);
  queue.GiveBack(tensor);
}

SAMPLE_KERNEL(double_free) {
  InputQueue queue(k, 1);
  const LocalTensor<int32_t> tensor = queue.Take();
  for (int i = 0; i < k.Pick(1, 2); ++i) queue.GiveBack(tensor);
}

SAMPLE_KERNEL(free_to_wrong_queue) {
  InputQueue queue(k, 1);
  InputQueue other(k, 1);
  (k.faulty() ? other : queue).GiveBack(queue.Take());
}

SAMPLE_KERNEL(never_freed) {
  InputQueue queue(k, 1);
  const LocalTensor<int32_t> tensor = queue.Take();
  if (!k.faulty()) queue.GiveBack(tensor);
}

SAMPLE_KERNEL(queue_without_buffers) {
  TQue<TPosition::VECOUT, 1> queue;
  if (!k.faulty()) k.pipe.InitBuffer(queue, 1, 32);
  LocalTensor<int32_t> tensor = queue.AllocTensor<int32_t>();
  queue.FreeTensor(tensor);
}

SAMPLE_KERNEL(too_many_queue_buffers) {
  const InputQueue first(k, 4);
  const InputQueue second(k, k.Pick<uint8_t>(4, 5));
}

// Both cores write the same value, so no order of running them shows a wrong result.
SAMPLE_KERNEL(cores_write_one_byte) {
  Bench::Fill(k.a);
  DataCopyPad(Bench::Global<uint8_t>(k.target_bytes + 5 * GetBlockIdx()),
              k.a.ReinterpretCast<uint8_t>(), {1, k.Pick(5U, 6U), 0, 0, 0});
}

namespace {

void OneWritesOneReads(Bench& k, int64_t writer) {
  Bench::Fill(k.a);
  if (GetBlockIdx() == writer) {
    DataCopy(k.target(), k.a, 8);
  } else {
    DataCopy(k.b, k.target()[k.Pick(8U, 7U)], 8);
  }
}

}  // namespace

SAMPLE_KERNEL(cores_first_writes_second_reads) { OneWritesOneReads(k, 0); }
SAMPLE_KERNEL(cores_first_reads_second_writes) { OneWritesOneReads(k, 1); }

// A core's own read must not hide the other core's.
SAMPLE_KERNEL(cores_both_read_then_write) {
  DataCopy(k.a, k.target()[k.Pick<uint64_t>(8, 0) * static_cast<uint64_t>(GetBlockIdx())], 8);
  Order<HardEvent::MTE2_MTE3>();
  if (GetBlockIdx() == 1) DataCopy(k.target()[k.Pick(8U, 0U)], k.a, 8);
}

}  // namespace samples
