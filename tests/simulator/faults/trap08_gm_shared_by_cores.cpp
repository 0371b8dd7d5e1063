// Races between cores. Scalar access to GM, which makes whole lines race, does not compile.
#include "tests/simulator/bench.h"

namespace samples {

// Both cores write the same value, so no order of running them shows a wrong result.
// With checks: race between cores: DataCopy.* writes GM .* of core [01] writes
SAMPLE_KERNEL(cores_write_one_byte) {
  Bench::Fill(k.a);
  DataCopyPad(Bench::Global<uint8_t>(k.target_bytes + 5 * GetBlockIdx()),
              k.a.ReinterpretCast<uint8_t>(), {1, k.Pick(5U, 6U), 0, 0, 0});  // <- either
}

// With checks: race between cores: DataCopy.* (reads|writes) GM .* of core [01] (reads|writes)
SAMPLE_KERNEL(cores_first_writes_second_reads) {
  Bench::Fill(k.a);
  if (GetBlockIdx() == 0) {
    DataCopy(k.target(), k.a, 8);  // <- either
  } else {
    DataCopy(k.b, k.target()[k.Pick(8U, 7U)], 8);  // <- either
  }
}

// With checks: race between cores: DataCopy.* (reads|writes) GM .* of core [01] (reads|writes)
SAMPLE_KERNEL(cores_first_reads_second_writes) {
  Bench::Fill(k.a);
  if (GetBlockIdx() == 1) {
    DataCopy(k.target(), k.a, 8);  // <- either
  } else {
    DataCopy(k.b, k.target()[k.Pick(8U, 7U)], 8);  // <- either
  }
}

// A core's own read must not hide the other core's.
// With checks: race between cores: DataCopy.* (reads|writes) GM .* of core [01] (reads|writes)
SAMPLE_KERNEL(cores_both_read_then_write) {
  const auto core = static_cast<uint64_t>(GetBlockIdx());
  DataCopy(k.a, k.target()[k.Pick<uint64_t>(8, 0) * core], 8);  // <- either
  Order<HardEvent::MTE2_MTE3>();
  if (core == 1) DataCopy(k.target()[k.Pick(8U, 0U)], k.a, 8);  // <- either
}

}  // namespace samples
