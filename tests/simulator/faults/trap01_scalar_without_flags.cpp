// Scalar access with no flag against another pipe. No queue orders pipe S.
#include "tests/simulator/bench.h"

namespace samples {

// With checks: missing synchronisation: .* UB 0xc .* MTE2_S between
SAMPLE_KERNEL(no_mte2_s) {
  DataCopy(k.a, k.source(), 8);  // <- earlier
  k.OrderUnlessFaulty<HardEvent::MTE2_S>();
  k.a.GetValue(3);  // <- fault
}

// With checks: missing synchronisation: .* UB 0xc .* V_S between
SAMPLE_KERNEL(no_v_s) {
  Duplicate(k.a, 0, 8);  // <- earlier
  k.OrderUnlessFaulty<HardEvent::V_S>();
  k.a.GetValue(3);  // <- fault
}

// With checks: missing synchronisation: .* UB 0x0 .* S_V between
SAMPLE_KERNEL(no_s_v) {
  k.a.SetValue(3, 1);  // <- earlier
  k.OrderUnlessFaulty<HardEvent::S_V>();
  Adds(k.b, k.a, 1, 8);  // <- fault
}

// With checks: missing synchronisation: .* UB 0x0 .* S_MTE2 between
SAMPLE_KERNEL(no_s_mte2) {
  Bench::Fill(k.a);
  k.a.GetValue(3);  // <- earlier
  k.OrderUnlessFaulty<HardEvent::S_MTE2>();
  DataCopy(k.a, k.source(), 8);  // <- fault
}

// With checks: missing synchronisation: .* UB 0x0 .* S_MTE3 between
SAMPLE_KERNEL(no_s_mte3) {
  Bench::Fill(k.a);
  k.a.SetValue(3, 1);  // <- earlier
  k.OrderUnlessFaulty<HardEvent::S_MTE3>();
  DataCopy(k.target(), k.a, 8);  // <- fault
}

// With checks: missing synchronisation: .* UB 0xc .* MTE3_S between
SAMPLE_KERNEL(no_mte3_s) {
  Bench::Fill(k.a);
  DataCopy(k.target(), k.a, 8);  // <- earlier
  k.OrderUnlessFaulty<HardEvent::MTE3_S>();
  k.a.SetValue(3, 1);  // <- fault
}

// With checks: missing synchronisation: .* UB 0x0 .* MTE2_S between
SAMPLE_KERNEL(chain_in_wrong_order) {
  DataCopy(k.a, k.source(), 8);  // <- earlier
  Order<HardEvent::V_S>();
  Order<HardEvent::MTE2_V>();
  k.OrderUnlessFaulty<HardEvent::V_S>();
  k.a.GetValue(0);  // <- fault
}

// With checks: missing synchronisation: .* UB 0x1000 .* MTE2_S between
SAMPLE_KERNEL(dequeued_without_mte2_s) {
  InputQueue queue(k, 1);
  const LocalTensor<int32_t> tensor = queue.Take();
  DataCopy(tensor, k.source(), 8);  // <- earlier
  queue.EnQue(tensor);
  const LocalTensor<int32_t> loaded = queue.DeQue<int32_t>();
  k.OrderUnlessFaulty<HardEvent::MTE2_S>();
  for (uint32_t i = 0; i < 8; ++i) loaded.GetValue(i);  // <- fault
  queue.GiveBack(loaded);
}

// With checks: missing synchronisation: .* UB 0x1000 .* V_S between
SAMPLE_KERNEL(dequeued_without_v_s) {
  OutputQueue queue(k, 1);
  const LocalTensor<int32_t> tensor = queue.Take();
  Duplicate(tensor, 0, 8);  // <- earlier
  queue.EnQue(tensor);
  const LocalTensor<int32_t> result = queue.DeQue<int32_t>();
  k.OrderUnlessFaulty<HardEvent::V_S>();
  for (uint32_t i = 0; i < 8; ++i) result.GetValue(i);  // <- fault
  queue.GiveBack(result);
}

// With checks: missing synchronisation: .* UB 0x1000 .* S_V between
SAMPLE_KERNEL(enqueued_without_s_v) {
  InputQueue queue(k, 1);
  const LocalTensor<int32_t> tensor = queue.Take();
  for (uint32_t i = 0; i < 8; ++i) tensor.SetValue(i, 0);  // <- earlier
  k.OrderUnlessFaulty<HardEvent::S_V>();
  queue.EnQue(tensor);
  const LocalTensor<int32_t> filled = queue.DeQue<int32_t>();
  Adds(k.a, filled, 1, 8);  // <- fault
  queue.GiveBack(filled);
}

// With checks: missing synchronisation: .* UB 0x1000 .* S_MTE3 between
SAMPLE_KERNEL(enqueued_without_s_mte3) {
  OutputQueue queue(k, 1);
  const LocalTensor<int32_t> tensor = queue.Take();
  for (uint32_t i = 0; i < 8; ++i) tensor.SetValue(i, 0);  // <- earlier
  k.OrderUnlessFaulty<HardEvent::S_MTE3>();
  queue.EnQue(tensor);
  const LocalTensor<int32_t> result = queue.DeQue<int32_t>();
  DataCopy(k.target(), result, 8);  // <- fault
  queue.GiveBack(result);
}

// With checks: missing synchronisation: .* UB 0x1000 .* S_MTE2 between
SAMPLE_KERNEL(reloaded_without_s_mte2) {
  InputQueue queue(k, 1);
  const LocalTensor<int32_t> first = queue.Load(k);
  Order<HardEvent::MTE2_S>();
  for (uint32_t i = 0; i < 8; ++i) first.GetValue(i);  // <- earlier
  k.OrderUnlessFaulty<HardEvent::S_MTE2>();
  queue.GiveBack(first);
  const LocalTensor<int32_t> second = queue.Take();
  DataCopy(second, k.source(), 8);  // <- fault
  queue.GiveBack(second);
}

// With checks: missing synchronisation: .* UB 0x1000 .* MTE3_S between
SAMPLE_KERNEL(refilled_without_mte3_s) {
  OutputQueue queue(k, 1);
  const LocalTensor<int32_t> first = queue.Take();
  Duplicate(first, 0, 8);
  PipeBarrier<PIPE_ALL>();
  DataCopy(k.target(), first, 8);  // <- earlier
  queue.GiveBack(first);
  const LocalTensor<int32_t> second = queue.Take();
  k.OrderUnlessFaulty<HardEvent::MTE3_S>();
  for (uint32_t i = 0; i < 8; ++i) second.SetValue(i, 0);  // <- fault
  queue.GiveBack(second);
}

// Always: missing synchronisation: get_rsvd_cnt on pipe S reads the count .* V_S between
SAMPLE_KERNEL(count_without_v_s) {
  Bench::Fill(k.a);
  uint64_t unused = 0;
  GatherMask(k.b, k.a, k.a.ReinterpretCast<uint32_t>(), true, 8, {1, 1, 8, 8},
             unused);  // <- earlier
  k.OrderUnlessFaulty<HardEvent::V_S>();
  get_rsvd_cnt();  // <- fault
}

}  // namespace samples
