// Converting a number to a data type, by the rules of torch.
#pragma once

#include <cstdint>
#include <string_view>

#include "op_host/core/call/call.h"
#include "op_host/core/registry.h"

namespace ascend_scatter {

// The result is in the low bytes. Throws ArgumentError, naming the argument, if it does not fit.
uint64_t BitsOf(const Scalar& scalar, const DTypeInfo& dtype, std::string_view name);

}  // namespace ascend_scatter
