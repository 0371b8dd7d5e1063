// Trusting the order of instructions on one pipe, or through GM.
#include "tests/simulator/bench.h"

namespace samples {

// With checks: missing synchronisation: .* UB 0x0 .* PipeBarrier<PIPE_V> between
SAMPLE_KERNEL(no_v_barrier) {
  Duplicate(k.a, 0, 8);  // <- earlier
  k.BarrierUnlessFaulty<PIPE_V>();
  Adds(k.b, k.a, 1, 8);  // <- fault
}

// With checks: missing synchronisation: .* UB 0x0 .* PipeBarrier<PIPE_V> between
SAMPLE_KERNEL(no_v_barrier_before_in_place) {
  Bench::Fill(k.a);
  Adds(k.b, k.a, 1, 8);  // <- earlier
  k.BarrierUnlessFaulty<PIPE_V>();
  Adds(k.a, k.a, 1, 8);  // <- fault
}

// With checks: missing synchronisation: .* UB 0x20 .* PipeBarrier<PIPE_V> between
SAMPLE_KERNEL(no_v_barrier_between_writes) {
  Duplicate(k.a, 0, 16);  // <- earlier
  k.BarrierUnlessFaulty<PIPE_V>();
  Duplicate(k.a[8], 1, 8);  // <- fault
}

// With checks: missing synchronisation: .* UB 0x400 .* PipeBarrier<PIPE_V> between
SAMPLE_KERNEL(no_v_barrier_after_copy_in_ub) {
  DataCopy(k.b, k.a, 8);  // <- earlier
  k.BarrierUnlessFaulty<PIPE_V>();
  Adds(k.c, k.b, 1, 8);  // <- fault
}

// A wait holds back only its own pipe, and a set holds back nothing.
// With checks: missing synchronisation: .* UB 0x0 .* PipeBarrier<PIPE_V> between
SAMPLE_KERNEL(flag_mistaken_for_barrier) {
  Duplicate(k.a, 0, 8);  // <- earlier
  Order<HardEvent::V_MTE3>();
  k.BarrierUnlessFaulty<PIPE_V>();
  Adds(k.b, k.a, 1, 8);  // <- fault
}

// With checks: missing synchronisation: .* UB 0x20 .* PipeBarrier<PIPE_MTE2> between
SAMPLE_KERNEL(no_mte2_barrier) {
  DataCopy(k.a, k.source(), 16);  // <- earlier
  k.BarrierUnlessFaulty<PIPE_MTE2>();
  DataCopy(k.a[8], k.source(), 8);  // <- fault
}

// With checks: missing synchronisation: .* GM .* PipeBarrier<PIPE_MTE3> between
SAMPLE_KERNEL(no_mte3_barrier) {
  Bench::Fill(k.a);
  DataCopy(k.target(), k.a, 8);  // <- earlier
  k.BarrierUnlessFaulty<PIPE_MTE3>();
  DataCopy(k.target()[7], k.a, 8);  // <- fault
}

// With checks: missing synchronisation: .* GM .* MTE3_MTE2 between
SAMPLE_KERNEL(no_mte3_mte2_through_gm) {
  Bench::Fill(k.a);
  DataCopy(k.target(), k.a, 16);  // <- earlier
  k.OrderUnlessFaulty<HardEvent::MTE3_MTE2>();
  DataCopy(k.b, k.target()[12], 8);  // <- fault
}

// With checks: missing synchronisation: .* GM .* MTE2_MTE3 between
SAMPLE_KERNEL(no_mte2_mte3_through_gm) {
  Bench::Fill(k.a);
  DataCopy(k.b, k.target(), 8);  // <- earlier
  k.OrderUnlessFaulty<HardEvent::MTE2_MTE3>();
  DataCopy(k.target(), k.a, 8);  // <- fault
}

}  // namespace samples
