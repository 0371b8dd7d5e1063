// Access out of bounds, and parameters out of range.
#include "tests/simulator/bench.h"

namespace samples {

// Always: out of bounds: Duplicate on pipe V writes 1028 bytes at UB 0x0,
SAMPLE_KERNEL(vector_past_buffer) {
  Duplicate(k.a, 0, k.Pick(256, 257));  // <- fault
}

// Always: out of bounds: SetValue on pipe S writes 4 bytes at UB 0x800,
SAMPLE_KERNEL(scalar_past_buffer) {
  k.b.SetValue(k.Pick(255U, 256U), 0);  // <- fault
}

// Always: out of bounds: .* view at UB 0x400,
SAMPLE_KERNEL(view_past_buffer) {
  k.a[k.Pick(255U, 256U)].SetValue(0, 0);  // <- fault
}

// Always: out of bounds: DataCopy on pipe MTE2 .* GM .*, byte 4080 of source
SAMPLE_KERNEL(load_past_source) {
  DataCopy(k.a, k.source()[k.Pick(1016U, 1020U)], 8);  // <- fault
}

// Always: out of bounds: .* MTE2 reads GM .*, which belongs to no
SAMPLE_KERNEL(load_far_from_any_argument) {
  DataCopy(k.a, k.source()[k.Pick<uint64_t>(0, uint64_t{1} << 50U)], 8);  // <- fault
}

// Always: out of bounds: .* MTE2 .* GM .*, past the size given
SAMPLE_KERNEL(load_past_declared_size) {
  GlobalTensor<int32_t> source;
  source.SetGlobalBuffer(reinterpret_cast<int32_t*>(k.source_bytes), k.Pick(16U, 15U));
  DataCopy(k.a, source[8], 8);  // <- fault
}

// Always: out of bounds: DataCopy on pipe MTE3 writes .* GM .*, .* read-only
SAMPLE_KERNEL(store_to_read_only) {
  Bench::Fill(k.a);
  DataCopy(k.Pick(k.target(), k.source()), k.a, 8);  // <- fault
}

// Always: bad parameter: .* blockLen = 6
SAMPLE_KERNEL(burst_splits_element) {
  DataCopyPad(k.a, k.source(), {1, k.Pick(8U, 6U), 0, 0, 0}, {});  // <- fault
}

// Always: bad parameter: .* rightPadding = 9
SAMPLE_KERNEL(padding_over_a_block) {
  DataCopyPad(k.a, k.source(), {1, 4, 0, 0, 0}, {true, 0, k.Pick<uint8_t>(8, 9), 0});  // <- fault
}

// Always: bad parameter: .* pads a 64-bit type
SAMPLE_KERNEL(padding_value_for_int64) {
  DataCopyPad(k.a.ReinterpretCast<int64_t>(), Bench::Global<int64_t>(k.source_bytes),
              {1, 8, 0, 0, 0}, {true, 0, 3, k.Pick<int64_t>(0, -1)});  // <- fault
}

// Always: bad parameter: Duplicate on pipe V has count = 0
SAMPLE_KERNEL(zero_count) {
  Duplicate(k.a, 0, k.Pick(1, 0));  // <- fault
}

// Always: bad parameter: Adds on pipe V .* UB 0x20 that overlaps .* UB 0x0
SAMPLE_KERNEL(partial_overlap) {
  Adds(k.a[k.Pick(0U, 8U)], k.a, 1, 64);  // <- fault
}

// Always: bad parameter: Cast on pipe V .* overlaps
SAMPLE_KERNEL(widening_in_place) {
  Cast(k.Pick(k.b, k.a).ReinterpretCast<float>(), k.a.ReinterpretCast<half>(), RoundMode::CAST_NONE,
       64);  // <- fault
}

// Always: bad parameter: Gather on pipe V .* overlaps
SAMPLE_KERNEL(gather_into_its_source) {
  Bench::Fill(k.a);
  Bench::Fill(k.b, 512);
  Gather(k.Pick(k.c, k.a), k.a, k.b.ReinterpretCast<uint32_t>(), 0, 8);  // <- fault
}

// Always: bad parameter: ShiftRight on pipe V has shift = 33
SAMPLE_KERNEL(shift_past_width) {
  ShiftRight(k.b, k.a, k.Pick(32, 33), 8);  // <- fault
}

}  // namespace samples
