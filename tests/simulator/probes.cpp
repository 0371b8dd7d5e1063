// Sound kernels that expose what one instruction computes.
#include "tests/simulator/bench.h"

namespace samples {
namespace {

constexpr uint32_t kCastCount = 1024;

template <typename To, typename From>
void CastAll(Bench& k) {
  const LocalTensor<From> in = k.Allocate<From>(kCastCount * sizeof(From));
  const LocalTensor<To> out = k.Allocate<To>(kCastCount * sizeof(To));
  DataCopy(in, Bench::Global<From>(k.source_bytes), kCastCount);
  Order<HardEvent::MTE2_V>();
  Cast(out, in, static_cast<RoundMode>(k.variant), kCastCount);
  Order<HardEvent::V_MTE3>();
  DataCopy(Bench::Global<To>(k.target_bytes), out, kCastCount);
}

void LoadTwo(Bench& k) {
  DataCopy(k.a, k.source(), kWords);
  DataCopy(k.b, k.source()[kWords], kWords);
  Bench::Fill(k.c);
}

void StoreThird(Bench& k) {
  PipeBarrier<PIPE_ALL>();
  DataCopy(k.target(), k.c, kWords);
}

// Two repeats. The first reads the even blocks, and the second the odd ones.
template <typename T>
void TransposeAll(Bench& k) {
  LoadTwo(k);
  TransDataTo5HD(BlockList(k.c.ReinterpretCast<T>()).blocks,
                 BlockList(k.a.ReinterpretCast<T>(), 2).blocks, {false, false, 2, 16, 1});
  StoreThird(k);
}

// Two repeats, which fill the even blocks.
template <typename T>
void SpreadAll(Bench& k) {
  LoadTwo(k);
  Brcb(k.c.ReinterpretCast<T>(), k.a.ReinterpretCast<T>(), 2, {2, 16});
  StoreThird(k);
}

// The first source is one block per repeat. The mask is the start of the second operand.
template <typename T>
void SelectAll(Bench& k) {
  LoadTwo(k);
  const LocalTensor<T> first = k.a.ReinterpretCast<T>();
  Select(k.c.ReinterpretCast<T>(), Unsigned(k.b), first, first, SELMODE::VSEL_TENSOR_TENSOR_MODE,
         256 / sizeof(T), 4, {1, 0, 1, 8, 1, 8});
  StoreThird(k);
}

}  // namespace

SAMPLE_KERNEL(probe_float32_to_float16) { CastAll<half, float>(k); }
SAMPLE_KERNEL(probe_float32_to_bfloat16) { CastAll<bfloat16_t, float>(k); }
SAMPLE_KERNEL(probe_float32_to_int32) { CastAll<int32_t, float>(k); }
SAMPLE_KERNEL(probe_float16_to_float32) { CastAll<float, half>(k); }
SAMPLE_KERNEL(probe_float16_to_uint8) { CastAll<uint8_t, half>(k); }
SAMPLE_KERNEL(probe_int64_to_int32) { CastAll<int32_t, int64_t>(k); }
SAMPLE_KERNEL(probe_int64_to_float32) { CastAll<float, int64_t>(k); }

SAMPLE_KERNEL(probe_transpose_int32) { TransposeAll<int32_t>(k); }
SAMPLE_KERNEL(probe_transpose_int16) { TransposeAll<int16_t>(k); }
SAMPLE_KERNEL(probe_spread_int32) { SpreadAll<int32_t>(k); }
SAMPLE_KERNEL(probe_spread_int16) { SpreadAll<int16_t>(k); }
SAMPLE_KERNEL(probe_select_int32) { SelectAll<float>(k); }
SAMPLE_KERNEL(probe_select_int16) { SelectAll<half>(k); }

SAMPLE_KERNEL(probe_gather_blocks) {
  LoadTwo(k);
  Gatherb(Unsigned(k.c), Unsigned(k.a), Unsigned(k.b), 4, {1, 8});
  StoreThird(k);
}

// Sums 16 rows with a pitch of 16. The variant is their length.
SAMPLE_KERNEL(probe_accumulate) {
  LoadTwo(k);
  Add(Floats(k.c), Floats(k.a), Floats(k.c), static_cast<uint64_t>(k.variant), 16,
      {1, 1, 1, 0, 2, 0});
  StoreThird(k);
}

// Two repeats of four lists of 16 records.
SAMPLE_KERNEL(probe_merge_repeats) {
  LoadTwo(k);
  const LocalTensor<float> lists = Floats(k.a);
  const uint16_t lengths[4] = {16, 16, 16, 16};
  MrgSort(Floats(k.c), {lists, lists[32], lists[64], lists[96]}, {lengths, false, 0b1111, 2});
  StoreThird(k);
}

SAMPLE_KERNEL(probe_max) {
  LoadTwo(k);
  Max(Floats(k.c), Floats(k.a), Floats(k.b), kWords);
  StoreThird(k);
}

SAMPLE_KERNEL(probe_compare) {
  LoadTwo(k);
  Compare(k.c.ReinterpretCast<uint8_t>(), Floats(k.a), Floats(k.b), static_cast<CMPMODE>(k.variant),
          kWords);
  StoreThird(k);
}

SAMPLE_KERNEL(probe_select_smaller) {
  LoadTwo(k);
  const LocalTensor<uint8_t> mask = k.d.ReinterpretCast<uint8_t>();
  Compare(mask, Floats(k.a), Floats(k.b), CMPMODE::LT, kWords);
  VectorBarrier();
  Select(Floats(k.c), mask, Floats(k.a), Floats(k.b), SELMODE::VSEL_TENSOR_TENSOR_MODE, 67);
  StoreThird(k);
}

// The variant is the shift.
SAMPLE_KERNEL(probe_shifts) {
  LoadTwo(k);
  const LocalTensor<uint32_t> in = k.a.ReinterpretCast<uint32_t>();
  const LocalTensor<uint32_t> out = k.c.ReinterpretCast<uint32_t>();
  ShiftLeft(out, in, static_cast<uint32_t>(k.variant), 8);
  ShiftRight(out[8], in, static_cast<uint32_t>(k.variant), 8);
  ShiftRight(k.c[16], k.a, k.variant, 8);
  StoreThird(k);
}

// The faulty variant of the next three expects what C++ would give, and the mended one gets it.
SAMPLE_KERNEL(probe_low_16_bits) {
  LoadTwo(k);
  if (!k.faulty()) {
    Muls(k.a, k.a, 65536, 8);
    VectorBarrier();
    ShiftRight(k.a, k.a, 16, 8);
    VectorBarrier();
  }
  Cast(k.c.ReinterpretCast<int16_t>(), k.a, RoundMode::CAST_NONE, 8);
  StoreThird(k);
}

SAMPLE_KERNEL(probe_max_ignoring_nan) {
  LoadTwo(k);
  const LocalTensor<uint8_t> mask = k.d.ReinterpretCast<uint8_t>();
  if (!k.faulty()) {
    Compare(mask, Floats(k.a), Floats(k.a), CMPMODE::EQ, 64);
    VectorBarrier();
    Select(Floats(k.a), mask, Floats(k.a), Floats(k.b), SELMODE::VSEL_TENSOR_TENSOR_MODE, 8);
    VectorBarrier();
  }
  Max(Floats(k.c), Floats(k.a), Floats(k.b), 8);
  StoreThird(k);
}

SAMPLE_KERNEL(probe_replace_nan) {
  LoadTwo(k);
  const LocalTensor<uint8_t> mask = k.d.ReinterpretCast<uint8_t>();
  Compare(mask, Floats(k.a), Floats(k.a), k.Pick(CMPMODE::EQ, CMPMODE::NE), 64);
  VectorBarrier();
  Select(Floats(k.c), mask, Floats(k.Pick(k.a, k.b)), Floats(k.Pick(k.b, k.a)),
         SELMODE::VSEL_TENSOR_TENSOR_MODE, 8);
  StoreThird(k);
}

SAMPLE_KERNEL(probe_sort_96) {
  LoadTwo(k);
  const LocalTensor<float> groups = Floats(k.d);
  Sort32(groups, Floats(k.a), k.b.ReinterpretCast<uint32_t>(), 3);
  VectorBarrier();
  const uint16_t lengths[4] = {32, 32, 32, 0};
  MrgSort(Floats(k.c), {groups, groups[64], groups[128], groups}, {lengths, false, 0b111, 1});
  StoreThird(k);
}

// Keeps the first's words where the second's bits are set. Word 254 gets the count as GatherMask
// returns it, and word 255 as it is after the flag.
SAMPLE_KERNEL(probe_compaction) {
  LoadTwo(k);
  uint64_t early = 0;
  GatherMask(k.d, k.a, k.b.ReinterpretCast<uint32_t>(), true, 70, {1, 1, 8, 8}, early);
  Order<HardEvent::V_S>();
  const auto kept = static_cast<int32_t>(get_rsvd_cnt());
  k.c.SetValue(254, static_cast<int32_t>(early));
  k.c.SetValue(255, kept);
  PipeBarrier<PIPE_ALL>();
  Adds(k.c, k.d, 0, kept);
  StoreThird(k);
}

SAMPLE_KERNEL(probe_padded_bursts) {
  Bench::Fill(k.c);
  DataCopyPad(k.c, k.source(), {2, 12, 4, 1, 0}, {true, 1, 2, -7});
  StoreThird(k);
}

// The double-buffered loop of Huawei's tutorials, synchronised by its queues alone.
SAMPLE_KERNEL(probe_queues) {
  TQue<TPosition::VECIN, 1> inputs;
  TQue<TPosition::VECOUT, 1> outputs;
  k.pipe.InitBuffer(inputs, 2, 128);
  k.pipe.InitBuffer(outputs, 2, 128);
  for (uint32_t start = 0; start < kWords; start += 32) {
    LocalTensor<int32_t> in = inputs.AllocTensor<int32_t>();
    DataCopy(in, k.source()[start], 32);
    inputs.EnQue(in);
    in = inputs.DeQue<int32_t>();
    LocalTensor<int32_t> out = outputs.AllocTensor<int32_t>();
    Adds(out, in, INT32_MAX, 32);
    outputs.EnQue(out);
    inputs.FreeTensor(in);
    out = outputs.DeQue<int32_t>();
    DataCopy(k.target()[start], out, 32);
    outputs.FreeTensor(out);
  }
}

}  // namespace samples
