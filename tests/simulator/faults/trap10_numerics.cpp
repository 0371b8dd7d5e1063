// Results that depend on an inherited mode, or that no manual gives.
#include "tests/simulator/bench.h"

namespace samples {

// Always: not modelled: Cast on pipe V depends on a saturation mode
SAMPLE_KERNEL(cast_in_inherited_mode) {
  if (k.faulty()) k.mode.reset();
  Cast(k.b, k.a.ReinterpretCast<int64_t>(), RoundMode::CAST_NONE, 8);  // <- fault
}

// Always: not modelled: Cast on pipe V depends on a saturation mode
SAMPLE_KERNEL(half_cast_in_inherited_mode) {
  if (k.faulty()) k.mode.reset();
  Cast(k.b.ReinterpretCast<half>(), k.a.ReinterpretCast<float>(), RoundMode::CAST_RINT,
       8);  // <- fault
}

// Always: not modelled: Adds on pipe V depends on a saturation mode
SAMPLE_KERNEL(sum_in_inherited_mode) {
  if (k.faulty()) k.mode.reset();
  Adds(k.b, k.a, 1, 8);  // <- fault
}

// Always: not modelled: Max on pipe V depends on a saturation mode
SAMPLE_KERNEL(half_max_in_inherited_mode) {
  if (k.faulty()) k.mode.reset();
  const LocalTensor<half> halves = k.a.ReinterpretCast<half>();
  Max(halves, halves, halves, 8);  // <- fault
}

// Always: not modelled: Compare on pipe V depends on a saturation mode
SAMPLE_KERNEL(half_compare_in_inherited_mode) {
  if (k.faulty()) k.mode.reset();
  const LocalTensor<half> halves = k.a.ReinterpretCast<half>();
  Compare(k.b.ReinterpretCast<uint8_t>(), halves, halves, CMPMODE::NE, 128);  // <- fault
}

// Always: bad parameter: Sort32 on pipe V meets the score nan at UB 0x0
SAMPLE_KERNEL(nan_sort_key) {
  Bench::Fill(k.a, k.Pick(0x3F800000, 0x7FC00000));
  Sort32(k.c.ReinterpretCast<float>(), k.a.ReinterpretCast<float>(),
         k.a.ReinterpretCast<uint32_t>(), 1);  // <- fault
}

// Always: bad parameter: Sort32 on pipe V meets the score -0 at UB 0x0
SAMPLE_KERNEL(negative_zero_sort_key) {
  Bench::Fill(k.a, k.Pick(0, INT32_MIN));
  Sort32(k.c.ReinterpretCast<float>(), k.a.ReinterpretCast<float>(),
         k.a.ReinterpretCast<uint32_t>(), 1);  // <- fault
}

}  // namespace samples
