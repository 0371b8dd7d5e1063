// Kernels whose modelled time test_timing.py works out by hand.
#include "tests/simulator/bench.h"

namespace samples {

SAMPLE_KERNEL(timed_stores) {
  for (uint32_t i = 0; i < 10; ++i) k.a.SetValue(i, 0);
}

// The variant is how many loads come before each of ten stores.
SAMPLE_KERNEL(timed_loads_then_store) {
  k.a.SetValue(0, 0);
  for (uint32_t i = 0; i < 10; ++i) {
    for (int load = 0; load < k.variant; ++load) k.a.GetValue(0);
    k.b.SetValue(i, 0);
  }
}

// The variant is how many other loads come between a load and the store to its address.
SAMPLE_KERNEL(timed_update) {
  k.a.SetValue(0, 0);
  k.b.SetValue(0, 0);
  k.a.GetValue(0);
  for (int load = 0; load < k.variant; ++load) k.b.GetValue(0);
  k.a.SetValue(0, 1);
}

SAMPLE_KERNEL(timed_vector) {
  Duplicate(k.a, 0, 8);
  Duplicate(k.b, 0, 256);
  VectorBarrier();
  Add(k.c, k.b, k.b, 256);
  Gather(k.d, k.a, k.b.ReinterpretCast<uint32_t>(), 0, 128);
}

SAMPLE_KERNEL(timed_compaction) {
  Duplicate(k.a, 0, 256);
  VectorBarrier();
  uint64_t unused = 0;
  GatherMask(k.b, k.a, k.a.ReinterpretCast<uint32_t>(), true, 256, {1, 1, 8, 8}, unused);
  Order<HardEvent::V_S>();
  k.c.SetValue(0, 0);
}

SAMPLE_KERNEL(timed_sort) {
  Duplicate(k.a, 0, 64);
  VectorBarrier();
  Sort32(k.b.ReinterpretCast<float>(), k.a.ReinterpretCast<float>(),
         k.a.ReinterpretCast<uint32_t>(), 2);
  VectorBarrier();
  const LocalTensor<float> groups = k.b.ReinterpretCast<float>();
  const uint16_t lengths[4] = {32, 32, 0, 0};
  MrgSort(k.c.ReinterpretCast<float>(), {groups, groups[64], groups, groups},
          {lengths, false, 3, 1});
}

SAMPLE_KERNEL(timed_merge_repeats) {
  Duplicate(k.a, 0, 64);
  VectorBarrier();
  const LocalTensor<float> lists = Floats(k.a);
  const uint16_t lengths[4] = {4, 4, 4, 4};
  MrgSort(Floats(k.b), {lists, lists[8], lists[16], lists[24]}, {lengths, false, 15, 2});
}

// The variant is the mask.
SAMPLE_KERNEL(timed_masked_repeats) { Add(k.b, k.a, k.a, static_cast<uint64_t>(k.variant), 4, {}); }

// In the next two, the variant is the distance between the source's blocks.
SAMPLE_KERNEL(timed_strided_repeats) {
  Add(k.b, k.Allocate<int32_t>(16384), k.a, 64, 4,
      {1, static_cast<uint8_t>(k.variant), 1, 8, 1, 8});
}

SAMPLE_KERNEL(timed_transpose) {
  const BlockList rows(k.Allocate<int32_t>(16384), static_cast<uint32_t>(k.variant));
  TransDataTo5HD(BlockList(k.b).blocks, rows.blocks, {false, false, 2, 16, 1});
}

SAMPLE_KERNEL(timed_select_repeats) {
  Duplicate(k.a, 0, 32);
  VectorBarrier();
  Gatherb(Unsigned(k.b), Unsigned(k.a), Unsigned(k.a), 4, {1, 8});
  Brcb(k.c, k.a, 4, {1, 8});
  VectorBarrier();
  Select(Floats(k.d), Unsigned(k.b), Floats(k.c), Floats(k.d), SELMODE::VSEL_TENSOR_TENSOR_MODE, 64,
         4, {});
}

// Ten bursts of 94 bytes in, 128 apart, and one of `variant` bytes out.
SAMPLE_KERNEL(timed_copy) {
  const LocalTensor<uint8_t> bytes = k.a.ReinterpretCast<uint8_t>();
  DataCopyPad(bytes, Bench::Global<uint8_t>(k.source_bytes), {10, 94, 34, 0, 0}, {});
  Order<HardEvent::MTE2_MTE3>();
  DataCopyPad(Bench::Global<uint8_t>(k.target_bytes + 1), bytes,
              {1, static_cast<uint32_t>(k.variant), 0, 0, 0});
}

// Ten bursts of `variant` bytes out.
SAMPLE_KERNEL(timed_bursts_out) {
  Bench::Fill(k.a);
  DataCopyPad(Bench::Global<uint8_t>(k.target_bytes), k.a.ReinterpretCast<uint8_t>(),
              {10, static_cast<uint32_t>(k.variant), 0, 64, 0});
}

// Variant 0 does scalar work during a load, and variant 1 waits for the load first.
SAMPLE_KERNEL(timed_overlap) {
  DataCopy(k.a, k.source(), 8);
  if (k.variant == 1) Order<HardEvent::MTE2_S>();
  for (uint32_t i = 0; i < 5; ++i) k.b.SetValue(i, 0);
}

SAMPLE_KERNEL(timed_uneven_cores) {
  for (uint32_t i = 0; i <= GetBlockIdx(); ++i) k.a.SetValue(i, 0);
}

SAMPLE_KERNEL(timed_streaming) { DataCopy(k.Allocate<int32_t>(150016), k.source(), 37504); }

}  // namespace samples
