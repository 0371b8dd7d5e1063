// Kernels that call SyncAll.
#include "tests/simulator/bench.h"

namespace samples {

// Each core passes a block to the next one. Variant 1 has no barrier, and in variant 2 the last
// core misses it. In variant 3 that core traps first, and in variant 4 the TPipes are still alive.
SAMPLE_KERNEL(probe_pass_on) {
  const auto core = static_cast<uint32_t>(GetBlockIdx());
  const auto cores = static_cast<uint32_t>(GetBlockNum());
  Bench::Fill(k.a, static_cast<int32_t>(core));
  DataCopy(k.workspace()[8 * core], k.a, 8);
  PipeBarrier<PIPE_ALL>();
  if (k.variant == 2 && core == cores - 1) return;
  if (k.variant == 3 && core == cores - 1) Trap();
  if (k.variant == 4) SyncAll();
  if (k.variant != 1) k.CrossBarrier();
  DataCopy(k.a, k.workspace()[8 * ((core + 1) % cores)], 8);
  Order<HardEvent::MTE2_MTE3>();
  DataCopy(k.target()[8 * core], k.a, 8);
}

SAMPLE_KERNEL(probe_read_ub_of_earlier_phase) {
  Bench::Fill(k.a);
  k.CrossBarrier();
  k.a.GetValue(0);
}

// Core 0 is the slow one before the barrier, and core 1 after it.
SAMPLE_KERNEL(timed_phases) {
  for (uint32_t i = 0; i < (GetBlockIdx() == 0 ? 10 : 1); ++i) k.a.SetValue(i, 0);
  k.CrossBarrier();
  for (uint32_t i = 0; i < (GetBlockIdx() == 1 ? 20 : 1); ++i) k.a.SetValue(i, 0);
}

}  // namespace samples
