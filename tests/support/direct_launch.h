// Lets a host compiler read a direct launch. `kernel<<<configuration>>>(arguments)` is rewritten as
// `kernel * Configuration(configuration)(arguments)`, which checks the types of both lists.
#pragma once

#include <cstdint>

template <typename Tiling>
struct Arguments {};

struct Configuration {
  Configuration(uint32_t cores, uint32_t dynamic_ub_bytes, void* stream);

  template <typename Tiling>
  Arguments<Tiling> operator()(uint8_t* input, uint8_t* indices, uint8_t* updates,
                               uint8_t* workspace, uint8_t* positions, uint8_t* sources,
                               uint8_t* weights, const Tiling& tiling) const;
};

// The host passes plain pointers, and the kernel receives them as addresses in GM.
template <typename Address, typename Tiling>
void operator*(void (*kernel)(Address, Address, Address, Address, Address, Address, Address,
                              Tiling),
               Arguments<Tiling>);
