// The register that holds the value with which loads pad their bursts.
#pragma once

#include <cstdint>

#include "sim/hazards/pipe_order.h"

namespace sim {

// Pipe S writes it when it issues a load. No manual says that a load which is still queued keeps
// the old value.
class PaddingValue {
 public:
  void Write(uint64_t bits, const Access& load, const PipeOrder& order) {
    if (bits != bits_ && !order.HasFinished(last_load_, Pipe::S)) {
      Fail(load.site, kUnordered, load, " changes the padding value while ", last_load_, " at ",
           last_load_.site, " may still use it; put the flag pair MTE2_S between them");
    }
    bits_ = bits;
    last_load_ = load;
  }

 private:
  uint64_t bits_ = 0;
  Access last_load_;
};

}  // namespace sim
