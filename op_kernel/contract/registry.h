// Every data type, reduction and strategy, one row each. Shared by the kernel and the host.
#pragma once

#include <cstdint>

// Enumerator, name, the kernel's element type, bytes, and whether it is a floating-point type.
// The host turns a reduction over bool into max or min over its bytes, and an overwrite into one of
// the first integer type of its width, which must be the signed one.
#define ASCEND_SCATTER_DTYPES(X)                \
  X(kFloat16, "float16", half, 2, true)         \
  X(kFloat32, "float32", float, 4, true)        \
  X(kBFloat16, "bfloat16", bfloat16_t, 2, true) \
  X(kInt8, "int8", int8_t, 1, false)            \
  X(kUInt8, "uint8", uint8_t, 1, false)         \
  X(kInt16, "int16", int16_t, 2, false)         \
  X(kInt32, "int32", int32_t, 4, false)         \
  X(kInt64, "int64", int64_t, 8, false)         \
  X(kBool, "bool", uint8_t, 1, false)

// Enumerator, name, and the kernel's reducer.
#define ASCEND_SCATTER_REDUCTIONS(X) \
  X(kNone, "none", Overwrite)        \
  X(kAdd, "add", Sum)                \
  X(kMul, "mul", Product)            \
  X(kMax, "max", Maximum)            \
  X(kMin, "min", Minimum)            \
  X(kMean, "mean", Mean)

// Enumerator, name, the host's planning function, the kernel's function template, how many launches
// it takes, and a number of its own above 0, from which the CANN package makes its tiling keys.
#define ASCEND_SCATTER_STRATEGIES(X)                        \
  X(kBatched, "batched", PlanBatched, RunScalarTiles, 1, 1) \
  X(kSplit, "split", PlanSplit, RunScalarTiles, 1, 2)       \
  X(kBucketed, "bucketed", PlanBucketed, RunBucketed, 2, 3) \
  X(kSorted, "sorted", PlanSorted, RunSorted, 1, 4)         \
  X(kPrivate, "private", PlanPrivate, RunPrivate, 2, 5)     \
  X(kSelect, "select", PlanSelect, RunSelect, 1, 6)         \
  X(kDirect, "direct", PlanDirect, RunDirect, 1, 7)         \
  X(kRows, "rows", PlanRows, RunRows, 1, 8)

namespace ascend_scatter {

#define ASCEND_SCATTER_ENUMERATOR(id, ...) id,
enum class DType : uint8_t { ASCEND_SCATTER_DTYPES(ASCEND_SCATTER_ENUMERATOR) };
enum class Reduction : uint8_t { ASCEND_SCATTER_REDUCTIONS(ASCEND_SCATTER_ENUMERATOR) };
enum class Strategy : uint8_t { ASCEND_SCATTER_STRATEGIES(ASCEND_SCATTER_ENUMERATOR) };
#undef ASCEND_SCATTER_ENUMERATOR

}  // namespace ascend_scatter
