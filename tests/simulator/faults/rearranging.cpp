// TransDataTo5HD, Brcb and Gatherb.
#include "tests/simulator/bench.h"

namespace samples {

// Always: bad parameter: TransDataTo5HD on pipe V has one repeat and a repeat stride
SAMPLE_KERNEL(single_transpose_with_a_stride) {
  const TransDataTo5HDParams repeats(false, false, k.Pick<uint8_t>(2, 1), 16, 16);
  TransDataTo5HD(BlockList(k.b).blocks, BlockList(k.a).blocks, repeats);  // <- fault
}

// Always: out of bounds: TransDataTo5HD on pipe V writes 576 bytes at UB 0x5e0
SAMPLE_KERNEL(transpose_passes_the_end) {
  const TransDataTo5HDParams repeats(false, false, 2, k.Pick<uint16_t>(16, 17), 16);
  TransDataTo5HD(BlockList(k.b).blocks, BlockList(k.a).blocks, repeats);  // <- fault
}

// Always: misaligned: TransDataTo5HD on pipe V has an operand at UB 0x10
SAMPLE_KERNEL(transpose_starts_inside_a_block) {
  TransDataTo5HD(BlockList(k.b).blocks, BlockList(k.a[k.Pick(8U, 4U)]).blocks, {});  // <- fault
}

// Always: bad parameter: TransDataTo5HD on pipe V reads UB 0x20 in repeat 0, which overlaps
SAMPLE_KERNEL(interleaved_transpose_overlaps) {
  const BlockList rows(k.a, k.Pick(2U, 1U));
  TransDataTo5HD(BlockList(k.a[8], 2).blocks, rows.blocks, {});  // <- fault
}

// Always: bad parameter: TransDataTo5HD on pipe V writes UB 0x5e0 twice
SAMPLE_KERNEL(transposes_share_a_block) {
  const TransDataTo5HDParams repeats(false, false, 2, k.Pick<uint16_t>(16, 15), 16);
  TransDataTo5HD(BlockList(k.b).blocks, BlockList(k.a).blocks, repeats);  // <- fault
}

// With checks: missing synchronisation: TransDataTo5HD on pipe V writes UB 0x400 .*<PIPE_V>
SAMPLE_KERNEL(interleaved_transposes_collide) {
  const BlockList rows(k.a);
  TransDataTo5HD(BlockList(k.b, 2).blocks, rows.blocks, {});                  // <- earlier
  TransDataTo5HD(BlockList(k.b[k.Pick(8U, 0U)], 2).blocks, rows.blocks, {});  // <- fault
}

// With checks: poisoned data: GetValue on pipe S reads UB 0x43c
SAMPLE_KERNEL(transpose_of_an_unwritten_row) {
  Duplicate(k.a, 0, 15 * 8);
  VectorBarrier();
  TransDataTo5HD(BlockList(k.b).blocks, BlockList(k.a).blocks, {});
  Order<HardEvent::V_S>();
  k.b.GetValue(k.Pick(126U, 15U));  // <- fault
}

// Always: out of bounds: Brcb on pipe V writes
SAMPLE_KERNEL(spread_passes_the_end) {
  Brcb(k.b, k.a, k.Pick<uint8_t>(4, 5), {1, 8});  // <- fault
}

// Always: bad parameter: Brcb on pipe V has a destination at UB 0x0 that overlaps
SAMPLE_KERNEL(spread_in_place) {
  Brcb(k.a, k.a[k.Pick(8U, 0U)], 1, {2, 16});  // <- fault
}

// With checks: poisoned data: GetValue on pipe S reads UB 0x4a0
SAMPLE_KERNEL(spread_of_an_unwritten_element) {
  Duplicate(k.a, 0, 5);
  VectorBarrier();
  Brcb(k.b, k.a, 1, {1, 8});
  Order<HardEvent::V_S>();
  k.b.GetValue(k.Pick(39U, 40U));  // <- fault
}

// Always: misaligned: Gatherb on pipe V has the offset 16
SAMPLE_KERNEL(block_offset_inside_a_block) {
  Bench::Fill(k.b, k.Pick(32, 16));
  Gatherb(Unsigned(k.c), Unsigned(k.a), Unsigned(k.b), 1, {1, 8});  // <- fault
}

// Always: out of bounds: Gatherb on pipe V reads 32 bytes at UB 0x400
SAMPLE_KERNEL(block_offset_past_the_end) {
  Bench::Fill(k.b, k.Pick(992, 1024));
  Gatherb(Unsigned(k.c), Unsigned(k.a), Unsigned(k.b), 1, {1, 8});  // <- fault
}

// Always: bad parameter: Gatherb on pipe V has a destination at UB 0x100 that overlaps
SAMPLE_KERNEL(blocks_gathered_into_their_source) {
  Bench::Fill(k.b, k.Pick(224, 512));
  Gatherb(Unsigned(k.a)[64], Unsigned(k.a), Unsigned(k.b), 1, {1, 8});  // <- fault
}

// With checks: poisoned data: Gatherb on pipe V reads UB 0x41c, .* as an address
SAMPLE_KERNEL(block_offsets_end_before_the_repeat) {
  Duplicate(k.b, 0, k.Pick(8, 7));
  VectorBarrier();
  Gatherb(Unsigned(k.c), Unsigned(k.a), Unsigned(k.b), 1, {1, 8});  // <- fault
}

// With checks: missing synchronisation: Gatherb on pipe V reads UB 0x20 .* MTE2_V
SAMPLE_KERNEL(gathered_block_still_loading) {
  Bench::Fill(k.b, k.Pick(64, 32));
  DataCopy(k.a[8], k.source(), 8);                                  // <- earlier
  Gatherb(Unsigned(k.c), Unsigned(k.a), Unsigned(k.b), 1, {1, 8});  // <- fault
}

}  // namespace samples
