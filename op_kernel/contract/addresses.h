#pragma once

#include <cstdint>

// Where a launch's operands are in GM. One that a kernel does not use is null.
struct ScatterAddresses {
  uint8_t* input;
  uint8_t* indices;
  uint8_t* updates;
  uint8_t* workspace;
  uint8_t* positions;
};
