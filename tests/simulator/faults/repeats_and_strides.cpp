// Repeat forms, whose operands may have gaps and may be interleaved.
#include "tests/simulator/bench.h"

namespace samples {

// Always: bad parameter: Add on pipe V has mask = 65, outside 1 to 64
SAMPLE_KERNEL(mask_longer_than_a_repeat) {
  Add(k.c, k.a, k.b, k.Pick(64U, 65U), 1, {});  // <- fault
}

// Always: bad parameter: Mul on pipe V has repeatTimes = 0
SAMPLE_KERNEL(repeats_wrap_to_zero) {
  Mul(k.c, k.a, k.b, 64, static_cast<uint8_t>(k.Pick(4, 256)), {});  // <- fault
}

// Always: out of bounds: Max on pipe V reads .* past the end of the 1024-byte tensor at UB 0x0
SAMPLE_KERNEL(repeat_stride_passes_the_end) {
  Max(k.c, k.a, k.b, 64, 4, {1, 1, 1, 8, k.Pick<uint8_t>(8, 9), 8});  // <- fault
}

// Always: misaligned: Min on pipe V has an operand at UB 0x10
SAMPLE_KERNEL(repeats_start_inside_a_block) {
  Min(k.c, k.a[k.Pick(8U, 4U)], k.b, 64, 2, {});  // <- fault
}

// Always: bad parameter: Add on pipe V has dstBlkStride = 0
SAMPLE_KERNEL(destination_without_block_stride) {
  Add(k.c, k.a, k.b, 64, 1, {k.Pick<uint8_t>(1, 0), 1, 1, 8, 8, 8});  // <- fault
}

// Always: bad parameter: Add on pipe V reads UB 0x100 in repeat 1, which overlaps its destination
SAMPLE_KERNEL(repeat_reads_an_earlier_result) {
  Add(k.a[k.Pick(0U, 64U)], k.b, k.a, 64, 2, {});  // <- fault
}

// Always: bad parameter: Add on pipe V writes UB 0x800 twice
SAMPLE_KERNEL(accumulating_into_the_first_source) {
  const uint8_t first = k.Pick<uint8_t>(8, 0);
  const uint8_t second = k.Pick<uint8_t>(0, 8);
  Add(k.c, k.Pick(k.a, k.c), k.Pick(k.c, k.a), 64, 4, {1, 1, 1, 0, first, second});  // <- fault
}

// Always: bad parameter: Add on pipe V reads UB 0x100 in repeat 1, which overlaps its destination
SAMPLE_KERNEL(accumulator_among_its_terms) {
  Add(k.a[64], k.a[k.Pick(128U, 0U)], k.a[64], 64, 2, {1, 1, 1, 0, 8, 0});  // <- fault
}

// Always: bad parameter: Add on pipe V writes UB 0x800 twice
SAMPLE_KERNEL(accumulating_int16) {
  const LocalTensor<int16_t> total = k.c.ReinterpretCast<int16_t>();
  const LocalTensor<int16_t> terms = k.a.ReinterpretCast<int16_t>();
  Add(total, terms, total, 128, k.Pick<uint8_t>(1, 2), {1, 1, 1, 0, 8, 0});  // <- fault
}

// With checks: missing synchronisation: Add on pipe V reads UB 0x20 .* PipeBarrier<PIPE_V>
SAMPLE_KERNEL(repeats_touch_a_block_in_use) {
  Duplicate(k.a[8], 0, 8);                                             // <- earlier
  Add(k.c, k.a, k.b, 64, 2, {1, k.Pick<uint8_t>(2, 1), 1, 8, 16, 8});  // <- fault
}

// With checks: poisoned data: GetValue on pipe S reads UB 0x800
SAMPLE_KERNEL(accumulating_an_unwritten_row) {
  Duplicate(k.a, 1, 128);
  Bench::Fill(k.c);
  Add(k.c, k.a, k.c, 64, k.Pick<uint8_t>(2, 3), {1, 1, 1, 0, 8, 0});
  Order<HardEvent::V_S>();
  k.c.GetValue(0);  // <- fault
}

// With checks: poisoned data: GetValue on pipe S reads UB 0x814
SAMPLE_KERNEL(element_outside_the_mask) {
  Bench::Fill(k.a);
  Add(k.c, k.a, k.a, 5, 1, {});
  Order<HardEvent::V_S>();
  k.c.GetValue(k.Pick(4U, 5U));  // <- fault
}

// Always: state left behind: CompareScalar on pipe V runs under the partial mask that Add
SAMPLE_KERNEL(compare_after_masked_repeats) {
  Add(k.c, k.a, k.a, k.Pick(64U, 63U), 1, {});                             // <- earlier
  CompareScalar(k.d.ReinterpretCast<uint8_t>(), k.a, 0, CMPMODE::EQ, 64);  // <- fault
}

// Always: bad parameter: MrgSort on pipe V has repeats, which need four adjacent lists
SAMPLE_KERNEL(merge_repeats_with_a_gap) {
  Bench::Fill(k.a);
  const LocalTensor<float> a = Floats(k.a);
  const uint16_t lengths[4] = {4, 4, 4, 4};
  MrgSort(Floats(k.b), {a, a[8], a[16], a[k.Pick(24U, 32U)]}, {lengths, false, 15, 2});  // <- fault
}

// Always: bad parameter: MrgSort on pipe V has repeats, which need four adjacent lists
SAMPLE_KERNEL(merge_repeats_with_a_short_list) {
  Bench::Fill(k.a);
  const LocalTensor<float> a = Floats(k.a);
  const uint16_t lengths[4] = {4, 4, 4, k.Pick<uint16_t>(4, 3)};
  MrgSort(Floats(k.b), {a, a[8], a[16], a[24]}, {lengths, false, 15, 2});  // <- fault
}

// Always: bad parameter: MrgSort on pipe V has repeats, which need four adjacent lists
SAMPLE_KERNEL(merge_repeats_of_three_lists) {
  Bench::Fill(k.a);
  const LocalTensor<float> a = Floats(k.a);
  const uint16_t lengths[4] = {4, 4, 4, 4};
  const uint16_t valid = k.Pick<uint16_t>(15, 7);
  MrgSort(Floats(k.b), {a, a[8], a[16], a[24]}, {lengths, false, valid, 2});  // <- fault
}

// Always: out of bounds: MrgSort on pipe V reads 32 bytes at UB 0x400
SAMPLE_KERNEL(merge_repeats_pass_the_end) {
  Bench::Fill(k.a);
  const LocalTensor<float> a = Floats(k.a)[192];
  const uint16_t lengths[4] = {4, 4, 4, 4};
  const uint16_t repeats = k.Pick<uint16_t>(2, 3);
  MrgSort(Floats(k.b), {a, a[8], a[16], a[24]}, {lengths, false, 15, repeats});  // <- fault
}

// Always: not modelled: Select on pipe V is modelled for whole repeats
SAMPLE_KERNEL(select_under_a_partial_mask) {
  Bench::Fill(k.a);
  Select(Floats(k.c), Unsigned(k.a), Floats(k.b), Floats(k.c), SELMODE::VSEL_TENSOR_TENSOR_MODE,
         k.Pick(64U, 32U), 2, {});  // <- fault
}

// With checks: poisoned data: Select on pipe V reads UB 0x10, .* as a selection mask
SAMPLE_KERNEL(select_repeats_outrun_their_mask) {
  Duplicate(k.a, 0, 4);
  VectorBarrier();
  Select(Floats(k.c), Unsigned(k.a), Floats(k.b), Floats(k.c), SELMODE::VSEL_TENSOR_TENSOR_MODE, 64,
         k.Pick<uint8_t>(2, 3), {});  // <- fault
}

// With checks: poisoned data: GetValue on pipe S reads UB 0xa00
SAMPLE_KERNEL(select_chooses_by_an_unwritten_bit) {
  Bench::Fill(k.b);
  Bench::Fill(k.c);
  Duplicate(k.a, 0, 4);
  VectorBarrier();
  Select(Floats(k.c), Unsigned(k.a), Floats(k.b), Floats(k.c), SELMODE::VSEL_TENSOR_TENSOR_MODE,
         192);
  Order<HardEvent::V_S>();
  k.c.GetValue(k.Pick(127U, 128U));  // <- fault
}

// With checks: poisoned data: GetValue on pipe S reads UB 0x804
SAMPLE_KERNEL(select_repeats_choose_an_unwritten_value) {
  Bench::Fill(k.a, 2);
  Bench::Fill(k.c);
  Select(Floats(k.c), Unsigned(k.a), Floats(k.b), Floats(k.c), SELMODE::VSEL_TENSOR_TENSOR_MODE, 64,
         2, {});
  Order<HardEvent::V_S>();
  k.c.GetValue(k.Pick(0U, 1U));  // <- fault
}

// Always: bad parameter: Select on pipe V has a destination at UB 0x100 that overlaps
SAMPLE_KERNEL(select_repeats_overwrite_their_mask) {
  Bench::Fill(k.a);
  Select(Floats(k.a), Unsigned(k.a)[64], Floats(k.b), Floats(k.c), SELMODE::VSEL_TENSOR_TENSOR_MODE,
         64, k.Pick<uint8_t>(1, 2), {});  // <- fault
}

}  // namespace samples
