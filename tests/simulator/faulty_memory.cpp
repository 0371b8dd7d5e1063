// Kernels with faults of bounds, alignment, limits and poison.
#include "tests/simulator/bench.h"

namespace samples {

SAMPLE_KERNEL(vector_past_buffer) { Duplicate(k.a, 0, k.Pick(256, 257)); }
SAMPLE_KERNEL(scalar_past_buffer) { k.b.SetValue(k.Pick(255U, 256U), 0); }
SAMPLE_KERNEL(view_past_buffer) { k.a[k.Pick(255U, 256U)].SetValue(0, 0); }
SAMPLE_KERNEL(load_past_source) { DataCopy(k.a, k.source()[k.Pick(1016U, 1020U)], 8); }
SAMPLE_KERNEL(load_far_from_any_argument) {
  DataCopy(k.a, k.source()[k.Pick<uint64_t>(0, uint64_t{1} << 50U)], 8);
}

SAMPLE_KERNEL(load_past_declared_size) {
  GlobalTensor<int32_t> source;
  source.SetGlobalBuffer(reinterpret_cast<int32_t*>(k.source_bytes), k.Pick(16U, 15U));
  DataCopy(k.a, source[8], 8);
}

SAMPLE_KERNEL(store_to_read_only) {
  Bench::Fill(k.a);
  DataCopy(k.Pick(k.target(), k.source()), k.a, 8);
}

// Each 4-byte burst takes a whole block of UB.
SAMPLE_KERNEL(short_rows_assumed_packed) {
  DataCopyPad(k.a, k.source(), {k.Pick<uint16_t>(32, 33), 4, 0, 0, 0}, {});
}

SAMPLE_KERNEL(gather_past_source) {
  Bench::Fill(k.a);
  Bench::Fill(k.b, k.Pick(1020, 1024));
  Gather(k.c, k.a, k.b.ReinterpretCast<uint32_t>(), 0, 8);
}

SAMPLE_KERNEL(vector_off_block) { Duplicate(k.a[k.Pick(8U, 4U)], 0, 8); }
SAMPLE_KERNEL(load_off_block) { DataCopy(k.a[k.Pick(8U, 1U)], k.source(), 8); }

SAMPLE_KERNEL(store_off_block) {
  Bench::Fill(k.a);
  DataCopyPad(k.target(), k.a[k.Pick(8U, 3U)], {1, 4, 0, 0, 0});
}

SAMPLE_KERNEL(load_off_element) {
  DataCopy(k.a, Bench::Global<int32_t>(k.source_bytes + k.Pick(4, 2)), 8);
}

SAMPLE_KERNEL(gather_off_element) {
  Bench::Fill(k.a);
  Bench::Fill(k.b, k.Pick(4, 2));
  Gather(k.c, k.a, k.b.ReinterpretCast<uint32_t>(), 0, 8);
}

SAMPLE_KERNEL(sort_off_256_bytes) {
  Bench::Fill(k.a);
  Sort32(k.c.ReinterpretCast<float>()[k.Pick(64U, 8U)], k.a.ReinterpretCast<float>(),
         k.a.ReinterpretCast<uint32_t>(), 1);
}

SAMPLE_KERNEL(too_many_bursts) {
  DataCopyPad(k.Allocate<uint8_t>(4096 * 32), Bench::Global<uint8_t>(k.source_bytes),
              {k.Pick<uint16_t>(4095, 4096), 1, 0, 0, 0}, {});
}

SAMPLE_KERNEL(burst_splits_element) {
  DataCopyPad(k.a, k.source(), {1, k.Pick(8U, 6U), 0, 0, 0}, {});
}

SAMPLE_KERNEL(padding_over_a_block) {
  DataCopyPad(k.a, k.source(), {1, 4, 0, 0, 0}, {true, 0, k.Pick<uint8_t>(8, 9), 0});
}

SAMPLE_KERNEL(padding_value_for_int64) {
  DataCopyPad(k.a.ReinterpretCast<int64_t>(), Bench::Global<int64_t>(k.source_bytes),
              {1, 8, 0, 0, 0}, {true, 0, 3, k.Pick<int64_t>(0, -1)});
}

SAMPLE_KERNEL(copy_drops_tail) { DataCopy(k.a, k.source(), k.Pick(16U, 13U)); }
SAMPLE_KERNEL(zero_count) { Duplicate(k.a, 0, k.Pick(1, 0)); }

SAMPLE_KERNEL(compare_drops_tail) {
  CompareScalar(k.b.ReinterpretCast<uint8_t>(), k.a, 0, CMPMODE::EQ, k.Pick(128U, 96U));
}

SAMPLE_KERNEL(ordered_int32_compare) {
  Compare(k.c.ReinterpretCast<uint8_t>(), k.a, k.b, k.Pick(CMPMODE::EQ, CMPMODE::LT), 64);
}

SAMPLE_KERNEL(bfloat16_cast_without_mode) {
  Cast(k.b.ReinterpretCast<bfloat16_t>(), k.a.ReinterpretCast<float>(),
       k.Pick(RoundMode::CAST_RINT, RoundMode::CAST_NONE), 8);
}

SAMPLE_KERNEL(cast_in_inherited_mode) {
  if (k.faulty()) set_ctrl(uint64_t{1} << 59U);
  Cast(k.b, k.a.ReinterpretCast<int64_t>(), RoundMode::CAST_NONE, 8);
}

SAMPLE_KERNEL(sum_in_inherited_mode) {
  if (k.faulty()) set_ctrl(uint64_t{1} << 53U);
  Adds(k.b, k.a, 1, 8);
}

SAMPLE_KERNEL(gather_count_wraps) {
  const LocalTensor<uint32_t> offsets = k.Allocate<uint32_t>(65536);
  Duplicate(offsets, 0U, 16384);
  Bench::Fill(k.a);
  Gather(k.Allocate<int32_t>(65536), k.a, offsets, 0, k.Pick(16383U, 16384U));
}

SAMPLE_KERNEL(partial_overlap) { Adds(k.a[k.Pick(0U, 8U)], k.a, 1, 64); }

SAMPLE_KERNEL(widening_in_place) {
  Cast(k.Pick(k.b, k.a).ReinterpretCast<float>(), k.a.ReinterpretCast<half>(), RoundMode::CAST_NONE,
       64);
}

SAMPLE_KERNEL(nan_sort_key) {
  Bench::Fill(k.a, k.Pick(0x3F800000, 0x7FC00000));
  Sort32(k.c.ReinterpretCast<float>(), k.a.ReinterpretCast<float>(),
         k.a.ReinterpretCast<uint32_t>(), 1);
}

SAMPLE_KERNEL(ub_reaches_library_scratch) { k.Allocate<uint8_t>(188416 - 4096 + k.Pick(0U, 1U)); }

SAMPLE_KERNEL(too_many_buffers) {
  for (int i = 4; i < k.Pick(64, 65); ++i) k.Allocate<uint8_t>(32);
}

SAMPLE_KERNEL(second_tpipe) {
  if (k.faulty()) const TPipe second;
}

SAMPLE_KERNEL(unwritten_reaches_gm) {
  Duplicate(k.a, 0, k.Pick(16, 15));
  Order<HardEvent::V_MTE3>();
  DataCopy(k.target(), k.a, 16);
}

SAMPLE_KERNEL(filler_reaches_gm_through_arithmetic) {
  DataCopyPad(k.a, k.source(), {1, 20, 0, 0, 0}, {true, 0, k.Pick<uint8_t>(3, 0), 0});
  Order<HardEvent::MTE2_V>();
  Cast(k.b.ReinterpretCast<float>(), k.a, RoundMode::CAST_NONE, 8);
  Order<HardEvent::V_MTE3>();
  DataCopy(k.target(), k.b, 8);
}

SAMPLE_KERNEL(filler_as_scalar_index) {
  DataCopyPad(k.a, k.source(), {1, 20, 0, 0, 0}, {});
  Order<HardEvent::MTE2_S>();
  k.b.SetValue(static_cast<uint32_t>(k.a.GetValue(k.Pick(4U, 5U))), 1);
}

SAMPLE_KERNEL(unwritten_gather_offset) {
  Bench::Fill(k.a);
  Duplicate(k.b, 0, k.Pick(8, 7));
  VectorBarrier();
  Gather(k.c, k.a, k.b.ReinterpretCast<uint32_t>(), 0, 8);
}

SAMPLE_KERNEL(mask_bit_from_unwritten) {
  Duplicate(k.a, 0, 13);
  VectorBarrier();
  CompareScalar(k.b.ReinterpretCast<uint8_t>(), k.a, 0, CMPMODE::EQ, 64);
  VectorBarrier();
  uint64_t kept = 0;
  GatherMask(k.c, k.a, k.b.ReinterpretCast<uint32_t>(), true, k.Pick(13U, 14U), {1, 1, 8, 8}, kept);
}

SAMPLE_KERNEL(read_past_compacted) {
  Bench::Fill(k.a);
  Bench::Fill(k.b, 0b101);
  Bench::Fill(k.c);
  uint64_t kept = 0;
  GatherMask(k.c, k.a, k.b.ReinterpretCast<uint32_t>(), true, 8, {1, 1, 8, 8}, kept);
  Order<HardEvent::V_S>();
  k.c.GetValue(static_cast<uint32_t>(kept) - k.Pick(1U, 0U));
}

}  // namespace samples
