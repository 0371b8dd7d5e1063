// Missing flags between the vector unit and DMA.
#include "tests/simulator/bench.h"

namespace samples {

// With checks: missing synchronisation: .* UB 0x0 .* MTE2_V between
SAMPLE_KERNEL(no_mte2_v) {
  DataCopy(k.a, k.source(), 8);  // <- earlier
  k.OrderUnlessFaulty<HardEvent::MTE2_V>();
  Adds(k.b, k.a, 1, 8);  // <- fault
}

// With checks: missing synchronisation: .* UB 0x0 .* MTE2_MTE3 between
SAMPLE_KERNEL(no_mte2_mte3) {
  DataCopy(k.a, k.source(), 8);  // <- earlier
  k.OrderUnlessFaulty<HardEvent::MTE2_MTE3>();
  DataCopy(k.target(), k.a, 8);  // <- fault
}

// With checks: missing synchronisation: .* UB 0x0 .* V_MTE2 between
SAMPLE_KERNEL(no_v_mte2) {
  Adds(k.b, k.a, 1, 8);  // <- earlier
  k.OrderUnlessFaulty<HardEvent::V_MTE2>();
  DataCopy(k.a, k.source(), 8);  // <- fault
}

// With checks: missing synchronisation: .* UB 0x0 .* V_MTE3 between
SAMPLE_KERNEL(no_v_mte3) {
  Duplicate(k.a, 0, 8);  // <- earlier
  k.OrderUnlessFaulty<HardEvent::V_MTE3>();
  DataCopy(k.target(), k.a, 8);  // <- fault
}

// With checks: missing synchronisation: .* UB 0x0 .* MTE3_V between
SAMPLE_KERNEL(no_mte3_v) {
  Bench::Fill(k.a);
  DataCopy(k.target(), k.a, 8);  // <- earlier
  k.OrderUnlessFaulty<HardEvent::MTE3_V>();
  Duplicate(k.a, 1, 8);  // <- fault
}

// With checks: missing synchronisation: .* UB 0x0 .* MTE2_V between
SAMPLE_KERNEL(flag_set_too_early) {
  const TEventID id = k.pipe.FetchEventID(HardEvent::MTE2_V);
  if (k.faulty()) SetFlag<HardEvent::MTE2_V>(id);
  DataCopy(k.a, k.source(), 8);  // <- earlier
  if (!k.faulty()) SetFlag<HardEvent::MTE2_V>(id);
  WaitFlag<HardEvent::MTE2_V>(id);
  Adds(k.b, k.a, 1, 8);  // <- fault
}

}  // namespace samples
