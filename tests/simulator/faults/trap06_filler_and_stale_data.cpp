// Filler, stale UB and unwritten workspace, used as data.
#include "tests/simulator/bench.h"

namespace samples {

// With checks: poisoned data: DataCopy on pipe MTE3 reads UB 0x3c, .* to GM
SAMPLE_KERNEL(unwritten_reaches_gm) {
  Duplicate(k.a, 0, k.Pick(16, 15));
  Order<HardEvent::V_MTE3>();
  DataCopy(k.target(), k.a, 16);  // <- fault
}

// With checks: poisoned data: .* MTE3 reads UB 0x414, .* to GM
SAMPLE_KERNEL(filler_reaches_gm_through_arithmetic) {
  DataCopyPad(k.a, k.source(), {1, 20, 0, 0, 0}, {true, 0, k.Pick<uint8_t>(3, 0), 0});
  Order<HardEvent::MTE2_V>();
  Cast(k.b.ReinterpretCast<float>(), k.a, RoundMode::CAST_NONE, 8);
  Order<HardEvent::V_MTE3>();
  DataCopy(k.target(), k.b, 8);  // <- fault
}

// With checks: poisoned data: GetValue on pipe S reads UB 0x14, .* address
SAMPLE_KERNEL(filler_as_scalar_index) {
  DataCopyPad(k.a, k.source(), {1, 20, 0, 0, 0}, {});
  Order<HardEvent::MTE2_S>();
  k.b.SetValue(static_cast<uint32_t>(k.a.GetValue(k.Pick(4U, 5U))), 1);  // <- fault
}

// With checks: poisoned data: Gather on pipe V reads UB 0x41c, .* address
SAMPLE_KERNEL(unwritten_gather_offset) {
  Bench::Fill(k.a);
  Duplicate(k.b, 0, k.Pick(8, 7));
  VectorBarrier();
  Gather(k.c, k.a, k.b.ReinterpretCast<uint32_t>(), 0, 8);  // <- fault
}

// With checks: poisoned data: Gather on pipe V reads UB 0x414, .* address
SAMPLE_KERNEL(filler_as_gather_offset) {
  Bench::Fill(k.a);
  DataCopyPad(k.b, k.source(), {1, 20, 0, 0, 0}, {k.Pick(true, false), 0, 3, 0});
  Order<HardEvent::MTE2_V>();
  Gather(k.c, k.a, k.b.ReinterpretCast<uint32_t>(), 0, 8);  // <- fault
}

// Always: out of bounds: Gather on pipe V reads 4 bytes at UB 0x400,
SAMPLE_KERNEL(gather_past_source) {
  Bench::Fill(k.a);
  Bench::Fill(k.b, k.Pick(1020, 1024));
  Gather(k.c, k.a, k.b.ReinterpretCast<uint32_t>(), 0, 8);  // <- fault
}

// Always: out of bounds: Gather on pipe V reads 4 bytes at UB 0x1000003fc,
SAMPLE_KERNEL(gather_before_source) {
  Bench::Fill(k.a, k.Pick(0, -4));
  Bench::Fill(k.b);
  Gather(k.c, k.b, k.a.ReinterpretCast<uint32_t>(), 0, 8);  // <- fault
}

// With checks: poisoned data: GatherMask on pipe V reads UB 0x401, .* mask
SAMPLE_KERNEL(mask_bit_from_unwritten) {
  Duplicate(k.a, 0, 13);
  VectorBarrier();
  CompareScalar(k.b.ReinterpretCast<uint8_t>(), k.a, 0, CMPMODE::EQ, 64);
  VectorBarrier();
  uint64_t kept = 0;
  GatherMask(k.c, k.a, k.b.ReinterpretCast<uint32_t>(), true, k.Pick(13U, 14U), {1, 1, 8, 8},
             kept);  // <- fault
}

// With checks: poisoned data: GetValue on pipe S reads UB 0x408,
SAMPLE_KERNEL(old_bits_behind_a_mask) {
  Bench::Fill(k.a);
  Bench::Fill(k.b);
  CompareScalar(k.b.ReinterpretCast<uint8_t>(), k.a, 0, CMPMODE::EQ, 64);
  Order<HardEvent::V_S>();
  k.b.GetValue(k.Pick(1U, 2U));  // <- fault
}

// With checks: poisoned data: GetValue on pipe S reads UB 0x808,
SAMPLE_KERNEL(read_past_compacted) {
  Bench::Fill(k.a);
  Bench::Fill(k.b, 0b101);
  Bench::Fill(k.c);
  uint64_t unused = 0;
  GatherMask(k.c, k.a, k.b.ReinterpretCast<uint32_t>(), true, 8, {1, 1, 8, 8}, unused);
  Order<HardEvent::V_S>();
  k.c.GetValue(static_cast<uint32_t>(get_rsvd_cnt()) - k.Pick(1U, 0U));  // <- fault
}

// Always: poisoned data: get_rsvd_cnt on pipe S reads a count that no GatherMask has left
SAMPLE_KERNEL(count_without_compaction) {
  if (k.faulty()) get_rsvd_cnt();  // <- fault
}

// With checks: poisoned data: GetValue on pipe S reads UB 0x1000,
SAMPLE_KERNEL(queue_buffer_assumed_kept) {
  InputQueue queue(k, 1);
  queue.GiveBack(queue.Load(k));
  const LocalTensor<int32_t> again = k.faulty() ? queue.Take() : queue.Load(k);
  PipeBarrier<PIPE_ALL>();
  again.GetValue(0);  // <- fault
  queue.GiveBack(again);
}

// With checks: poisoned data: GetValue on pipe S reads UB 0x41c,
SAMPLE_KERNEL(unwritten_workspace) {
  Bench::Fill(k.a);
  DataCopyPad(k.workspace(), k.a, {1, k.Pick(32U, 28U), 0, 0, 0});
  Order<HardEvent::MTE3_MTE2>();
  DataCopy(k.b, k.workspace(), 8);
  Order<HardEvent::MTE2_S>();
  k.b.GetValue(7);  // <- fault
}

// With checks: poisoned data: DataCopy on pipe MTE3 reads UB 0x41c, .* to GM
SAMPLE_KERNEL(stale_ub_by_way_of_workspace) {
  Duplicate(k.a, 0, k.Pick(8, 7));
  Order<HardEvent::V_MTE3>();
  DataCopy(k.workspace(), k.a, 8);
  Order<HardEvent::MTE3_MTE2>();
  DataCopy(k.b, k.workspace(), 8);
  Order<HardEvent::MTE2_MTE3>();
  DataCopy(k.target(), k.b, 8);  // <- fault
}

// With checks: poisoned data: GetValue on pipe S reads UB 0x420,
SAMPLE_KERNEL(launches_read_past_what_was_left) {
  if (k.launch == 0) {
    Bench::Fill(k.a);
    DataCopy(k.workspace(), k.a, 8);
    return;
  }
  DataCopy(k.b, k.workspace(), 16);
  Order<HardEvent::MTE2_S>();
  k.b.GetValue(k.Pick(7U, 8U));  // <- fault
}

}  // namespace samples
