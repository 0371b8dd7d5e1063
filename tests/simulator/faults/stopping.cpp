// A kernel that stops itself.
#include "tests/simulator/bench.h"

namespace samples {

// Always: the kernel called Trap\(\)
SAMPLE_KERNEL(cores_of_which_one_traps) {
  if (k.faulty() && GetBlockIdx() == 1) Trap();  // <- fault
}

}  // namespace samples
