// Instructions that depend on a register which they do not set themselves.
#include "tests/simulator/bench.h"

namespace samples {

// Always: missing synchronisation: DataCopyPad on pipe MTE2 changes the padding value
SAMPLE_KERNEL(two_padding_values) {
  const DataCopyExtParams one_word(1, 4, 0, 0, 0);
  DataCopyPad(k.a, k.source(), one_word, {true, 0, 7, -1});  // <- earlier
  PipeBarrier<PIPE_MTE2>();
  k.OrderUnlessFaulty<HardEvent::MTE2_S>();
  DataCopyPad(k.b, k.source(), one_word, {true, 0, 7, 255});  // <- fault
}

// A load with no padding leaves the register alone.
// Always: missing synchronisation: DataCopyPad on pipe MTE2 changes the padding value
SAMPLE_KERNEL(padding_of_another_width) {
  const DataCopyExtParams one_word(1, 4, 0, 0, 0);
  DataCopyPad(k.a, k.source(), one_word, {true, 0, 7, -1});
  DataCopyPad(k.b, k.source(), one_word, {true, 0, 7, -1});  // <- earlier
  DataCopyPad(k.c.ReinterpretCast<uint8_t>(), Bench::Global<uint8_t>(k.source_bytes), one_word,
              {k.faulty(), 0, 0, 0xFF});  // <- fault
}

// Always: state left behind: Sort32 on pipe V runs under the partial mask that Gather
SAMPLE_KERNEL(sort_after_gather) {
  Bench::Fill(k.a);
  Gather(k.b, k.a, Unsigned(k.a), 0, 8);  // <- earlier
  if (!k.faulty()) ResetMask();
  Sort32(Floats(k.c), Floats(k.a), Unsigned(k.a), 1);  // <- fault
}

// Always: state left behind: MrgSort on pipe V runs under the partial mask that Gather
SAMPLE_KERNEL(merge_after_gather) {
  Bench::Fill(k.a);
  Gather(k.b, k.a, Unsigned(k.a), 0, 8);  // <- earlier
  if (!k.faulty()) ResetMask();
  const LocalTensor<float> list = Floats(k.a);
  const uint16_t lengths[4] = {4, 4, 0, 0};
  MrgSort(Floats(k.c), {list, list[8], list, list}, {lengths, false, 3, 1});  // <- fault
}

// Always: state left behind: Gather on pipe V leaves a partial mask to the next kernel
SAMPLE_KERNEL(partial_mask_at_exit) {
  k.ends_with_full_mask = false;
  Bench::Fill(k.a);
  Gather(k.b, k.a, Unsigned(k.a), 0, 8);  // <- fault
  if (!k.faulty()) ResetMask();
}

}  // namespace samples
