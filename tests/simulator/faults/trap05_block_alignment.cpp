// Views off a block boundary, and short rows taken to be packed.
#include "tests/simulator/bench.h"

namespace samples {

// Always: misaligned: Duplicate on pipe V .* UB 0x10,
SAMPLE_KERNEL(vector_off_block) {
  Duplicate(k.a[k.Pick(8U, 4U)], 0, 8);  // <- fault
}

// Always: misaligned: Add on pipe V .* UB 0x41c,
SAMPLE_KERNEL(vector_source_off_block) {
  Add(k.c, k.a, k.b[k.Pick(8U, 7U)], 8);  // <- fault
}

// Always: misaligned: Compare on pipe V .* UB 0x808,
SAMPLE_KERNEL(mask_off_block) {
  Compare(k.c.ReinterpretCast<uint8_t>()[k.Pick(32U, 8U)], k.a, k.b, CMPMODE::EQ, 64);  // <- fault
}

// Always: misaligned: DataCopy on pipe MTE2 .* UB 0x4,
SAMPLE_KERNEL(load_off_block) {
  DataCopy(k.a[k.Pick(8U, 1U)], k.source(), 8);  // <- fault
}

// Always: misaligned: DataCopyPad on pipe MTE3 .* UB 0xc,
SAMPLE_KERNEL(store_off_block) {
  Bench::Fill(k.a);
  DataCopyPad(k.target(), k.a[k.Pick(8U, 3U)], {1, 4, 0, 0, 0});  // <- fault
}

// Always: misaligned: DataCopy on pipe MTE2 .* GM .*, .* multiple of 4
SAMPLE_KERNEL(load_off_element) {
  DataCopy(k.a, Bench::Global<int32_t>(k.source_bytes + k.Pick(4, 2)), 8);  // <- fault
}

// Always: misaligned: Gather on pipe V reads UB 0x2 onwards
SAMPLE_KERNEL(gather_off_element) {
  Bench::Fill(k.a);
  Bench::Fill(k.b, k.Pick(4, 2));
  Gather(k.c, k.a, k.b.ReinterpretCast<uint32_t>(), 0, 8);  // <- fault
}

// Always: misaligned: Sort32 on pipe V .* UB 0x820, .* multiple of 256
SAMPLE_KERNEL(sort_off_256_bytes) {
  Bench::Fill(k.a);
  Sort32(k.c.ReinterpretCast<float>()[k.Pick(64U, 8U)], k.a.ReinterpretCast<float>(),
         k.a.ReinterpretCast<uint32_t>(), 1);  // <- fault
}

// Always: misaligned: SetValue on pipe S .* UB 0x2, .* multiple of 4
SAMPLE_KERNEL(scalar_off_element) {
  k.a.ReinterpretCast<uint8_t>()[k.Pick(4U, 2U)].ReinterpretCast<int32_t>().SetValue(
      0, 0);  // <- fault
}

// Each 4-byte burst takes a whole block of UB.
// Always: out of bounds: DataCopyPad on pipe MTE2 .* UB 0x400,
SAMPLE_KERNEL(short_rows_assumed_packed) {
  DataCopyPad(k.a, k.source(), {k.Pick<uint16_t>(32, 33), 4, 0, 0, 0}, {});  // <- fault
}

// With checks: poisoned data: GetValue on pipe S reads UB 0xc,
SAMPLE_KERNEL(short_rows_read_as_packed) {
  DataCopyPad(k.a, k.source(), {2, 12, 0, 0, 0}, {});
  Order<HardEvent::MTE2_S>();
  k.a.GetValue(k.Pick(8U, 3U));  // <- fault
}

// With checks: poisoned data: DataCopyPad on pipe MTE3 reads UB 0x20,
SAMPLE_KERNEL(short_rows_stored_as_packed) {
  Duplicate(k.a, 0, k.Pick(11, 6));
  Order<HardEvent::V_MTE3>();
  DataCopyPad(k.target(), k.a, {2, 12, 0, 0, 0});  // <- fault
}

}  // namespace samples
