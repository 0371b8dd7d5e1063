// Counts that hardware would cut short without a word.
#include "tests/simulator/bench.h"

namespace samples {

// Always: bad parameter: DataCopy on pipe MTE2 .* drops the last 20
SAMPLE_KERNEL(copy_drops_tail) {
  DataCopy(k.a, k.source(), k.Pick(16U, 13U));  // <- fault
}

// Always: bad parameter: DataCopy on pipe MTE3 .* drops the last 4
SAMPLE_KERNEL(store_drops_tail) {
  Bench::Fill(k.a);
  DataCopy(k.target(), k.a, k.Pick(8U, 9U));  // <- fault
}

// Always: bad parameter: DataCopy on pipe V .* drops the last 28
SAMPLE_KERNEL(copy_in_ub_drops_tail) {
  DataCopy(k.b, k.a, k.Pick(8U, 7U));  // <- fault
}

// Always: bad parameter: CompareScalar on pipe V covers 384 bytes at UB 0x0
SAMPLE_KERNEL(compare_drops_tail) {
  CompareScalar(k.b.ReinterpretCast<uint8_t>(), k.a, 0, CMPMODE::EQ,
                k.Pick(128U, 96U));  // <- fault
}

// Always: bad parameter: Compare on pipe V covers 252 bytes
SAMPLE_KERNEL(compare_shorter_than_a_repeat) {
  Compare(k.c.ReinterpretCast<uint8_t>(), k.a, k.b, CMPMODE::EQ, k.Pick(64U, 63U));  // <- fault
}

// Always: bad parameter: Sort32 on pipe V has repeatTimes = 256
SAMPLE_KERNEL(sort_repeat_over_255) {
  const LocalTensor<float> records = k.Allocate<float>(65536);
  const LocalTensor<float> scores = k.Allocate<float>(32768);
  Duplicate(scores, 1.0F, 8192);
  VectorBarrier();
  Sort32(records, scores, scores.ReinterpretCast<uint32_t>(), k.Pick(255, 256));  // <- fault
}

// Always: bad parameter: MrgSort4Info keeps only 8 bits of repeatTimes = 257
SAMPLE_KERNEL(merge_repeat_over_255) {
  const uint16_t lengths[4] = {};
  MrgSort4Info(lengths, false, 15, k.Pick<uint16_t>(255, 257));  // <- fault
}

// Always: bad parameter: MrgSort on pipe V has elementLengths = 4096
SAMPLE_KERNEL(merge_list_over_4095) {
  const LocalTensor<float> list = k.Allocate<float>(32768);
  const LocalTensor<float> merged = k.Allocate<float>(65536);
  Duplicate(list, 1.0F, 8192);
  VectorBarrier();
  const uint16_t lengths[4] = {k.Pick<uint16_t>(4095, 4096), 1, 0, 0};
  MrgSort(merged, {list, list, list, list}, {lengths, false, 3, 1});  // <- fault
}

// Always: bad parameter: Gather on pipe V has count = 16384
SAMPLE_KERNEL(gather_count_wraps) {
  const LocalTensor<uint32_t> offsets = k.Allocate<uint32_t>(65536);
  Duplicate(offsets, 0U, 16384);
  Bench::Fill(k.a);
  Gather(k.Allocate<int32_t>(65536), k.a, offsets, 0, k.Pick(16383U, 16384U));  // <- fault
}

// Always: bad parameter: DataCopyPad on pipe MTE2 has blockCount = 4096
SAMPLE_KERNEL(too_many_bursts) {
  DataCopyPad(k.Allocate<uint8_t>(4096 * 32), Bench::Global<uint8_t>(k.source_bytes),
              {k.Pick<uint16_t>(4095, 4096), 1, 0, 0, 0}, {});  // <- fault
}

// Always: bad parameter: DataCopyPad on pipe MTE3 has blockCount = 4096
SAMPLE_KERNEL(too_many_bursts_stored) {
  const LocalTensor<uint16_t> blocks = k.Allocate<uint16_t>(4096 * 32);
  Duplicate(blocks, uint16_t{0}, 4096 * 16);
  Order<HardEvent::V_MTE3>();
  DataCopyPad(Bench::Global<uint8_t>(k.target_bytes), blocks.ReinterpretCast<uint8_t>(),
              {k.Pick<uint16_t>(4095, 4096), 1, 0, 0, 0});  // <- fault
}

// Always: out of bounds: DataCopyPad on pipe MTE2 reads .*GM
SAMPLE_KERNEL(negative_gap_wraps) {
  const auto gap = static_cast<uint32_t>(k.Pick(0, -4));
  DataCopyPad(k.a, k.source(), {2, 4, gap, 0, 0}, {});  // <- fault
}

}  // namespace samples
