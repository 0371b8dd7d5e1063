// Modes that compile for A2/A3 and then do nothing.
#include "tests/simulator/bench.h"

namespace samples {

// Always: bad parameter: Compare on pipe V .* other than EQ
SAMPLE_KERNEL(ordered_int32_compare) {
  Compare(k.c.ReinterpretCast<uint8_t>(), k.a, k.b, k.Pick(CMPMODE::EQ, CMPMODE::LT),
          64);  // <- fault
}

// Always: bad parameter: CompareScalar on pipe V .* other than EQ
SAMPLE_KERNEL(int32_compare_scalar_ne) {
  CompareScalar(k.c.ReinterpretCast<uint8_t>(), k.a, 0, k.Pick(CMPMODE::EQ, CMPMODE::NE),
                64);  // <- fault
}

// Always: bad parameter: Cast on pipe V has a round mode
SAMPLE_KERNEL(bfloat16_cast_without_mode) {
  Cast(k.b.ReinterpretCast<bfloat16_t>(), k.a.ReinterpretCast<float>(),
       k.Pick(RoundMode::CAST_RINT, RoundMode::CAST_NONE), 8);  // <- fault
}

// Always: bad parameter: Cast on pipe V has a round mode
SAMPLE_KERNEL(integer_cast_without_mode) {
  Cast(k.b, k.a.ReinterpretCast<float>(), k.Pick(RoundMode::CAST_TRUNC, RoundMode::CAST_NONE),
       8);  // <- fault
}

// Always: bad parameter: Cast on pipe V has a round mode
SAMPLE_KERNEL(exact_cast_with_mode) {
  Cast(k.b, k.a.ReinterpretCast<int64_t>(), k.Pick(RoundMode::CAST_NONE, RoundMode::CAST_RINT),
       8);  // <- fault
}

}  // namespace samples
