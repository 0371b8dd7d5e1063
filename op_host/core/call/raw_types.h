// Types that only an overwrite takes. The kernel moves each as the integer of the same width.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "op_host/core/registry.h"

namespace ascend_scatter {

// What it takes to convert a number to a type.
enum class RawNumber : uint8_t { kNone, kUnsigned, kFloat64, kComplex32, kComplex64, kFloat8 };

struct Float8Format {
  int fraction_bits;
  int bias;
  float largest;
  uint8_t nan;       // If this is 0x80, there is no -0.0.
  uint8_t infinity;  // Or 0 for none.
};

struct RawType {
  std::string_view name;
  DType integer;
  RawNumber number;
  Float8Format float8 = {};
};

inline constexpr std::array kRawTypes = {
    RawType{"float8_e4m3fn", DType::kInt8, RawNumber::kFloat8, {3, 7, 448, 0x7F, 0}},
    RawType{"float8_e4m3fnuz", DType::kInt8, RawNumber::kFloat8, {3, 8, 240, 0x80, 0}},
    RawType{"float8_e5m2", DType::kInt8, RawNumber::kFloat8, {2, 15, 57344, 0x7F, 0x7C}},
    RawType{"float8_e5m2fnuz", DType::kInt8, RawNumber::kFloat8, {2, 16, 57344, 0x80, 0}},
    RawType{"float8_e8m0fnu", DType::kInt8, RawNumber::kNone},
    RawType{"float4_e2m1fn_x2", DType::kInt8, RawNumber::kNone},
    RawType{"bits1x8", DType::kInt8, RawNumber::kNone},
    RawType{"bits2x4", DType::kInt8, RawNumber::kNone},
    RawType{"bits4x2", DType::kInt8, RawNumber::kNone},
    RawType{"bits8", DType::kInt8, RawNumber::kNone},
    RawType{"bits16", DType::kInt16, RawNumber::kNone},
    RawType{"uint16", DType::kInt16, RawNumber::kUnsigned},
    RawType{"uint32", DType::kInt32, RawNumber::kUnsigned},
    RawType{"uint64", DType::kInt64, RawNumber::kUnsigned},
    RawType{"float64", DType::kInt64, RawNumber::kFloat64},
    RawType{"complex32", DType::kInt32, RawNumber::kComplex32},
    RawType{"complex64", DType::kInt64, RawNumber::kComplex64}};

inline const RawType* FindRawType(std::string_view name) {
  for (const RawType& type : kRawTypes) {
    if (type.name == name) return &type;
  }
  return nullptr;
}

}  // namespace ascend_scatter
