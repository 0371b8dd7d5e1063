// Every data type, reduction, kernel and strategy, one row each. Shared by the kernel and the host.
#pragma once

#include <cstdint>

// Columns: enumerator, name, the kernel's element type, bytes, and whether it is floating-point.
// An overwrite moves data as the first integer type of the same width, which must be the signed
// one.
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

// Columns: enumerator, name, the reducer in numerics/reducers.h, and these traits:
//   identity     The value that changes nothing. With kNone, an update replaces the old value.
//   needs_count  The result is divided by the number of values. bool has no such reduction.
//   reordering   What happens if the updates of one element are combined in another order.
//   takes_alpha  The updates may first be multiplied by a number.
//   has_pairs    The reducer has CombinePairs, which takes int64 as pairs of words.
//   on_bool      The reduction that does the same on bytes that are 0 or 1.
#define ASCEND_SCATTER_REDUCTIONS(X)                                       \
  X(kNone, "none", Overwrite, kNone, false, kWrong, false, false, kNone)   \
  X(kAdd, "add", Sum, kZero, false, kRoundsFloats, true, true, kMax)       \
  X(kMul, "mul", Product, kOne, false, kRoundsFloats, false, false, kMin)  \
  X(kMax, "max", Maximum, kLowest, false, kSameResult, false, true, kMax)  \
  X(kMin, "min", Minimum, kHighest, false, kSameResult, false, true, kMin) \
  X(kMean, "mean", Mean, kZero, true, kRoundsFloats, false, false, kMean)

// A kernel is what one launch runs. Columns: enumerator, name, its tiling struct, the types that it
// is built for, whether the CANN package has it, and a number of its own from 1 to 31. The package
// lacks the kernels that need an operand which it never gets, such as an expanded index.
#define ASCEND_SCATTER_KERNELS(X)                                                    \
  X(kScalar, scalar, ScalarTiling, kAllTypes, true, 1)                               \
  X(kBucketSort, bucket_sort, BucketSortTiling, kAllTypes, true, 2)                  \
  X(kBucketRegroup, bucket_regroup, BucketRegroupTiling, kValueTypes, true, 12)      \
  X(kBucketMerge, bucket_merge, BucketMergeTiling, kAllTypes, true, 5)               \
  X(kSorted, sorted, SortedTiling, kAllTypes, true, 4)                               \
  X(kSelect, select, SelectTiling, kWordTypes, true, 6)                              \
  X(kSelectByTable, select_by_table, SelectByTableTiling, kInt16AndInt32, true, 30)  \
  X(kDirect, direct, DirectTiling, kAllTypes, true, 7)                               \
  X(kRows, rows, RowsTiling, kAllTypes, true, 8)                                     \
  X(kRowSort, row_sort, RowSortTiling, kAllTypes, true, 9)                           \
  X(kRowMerge, row_merge, RowMergeTiling, kAllTypes, true, 11)                       \
  X(kNarrowPermute, narrow_permute, NarrowPermuteTiling, kFloatsAndInt32, false, 13) \
  X(kNarrowMerge, narrow_merge, NarrowMergeTiling, kFloatsAndInt32, false, 14)       \
  X(kSegmentTotals, segment_totals, SegmentTotalsTiling, kFloatsAndInt32, false, 15) \
  X(kSegmentRows, segment_rows, SegmentRowsTiling, kFloatsAndInt32, false, 16)       \
  X(kTranspose, transpose, TransposeTiling, kSignedIntegers, false, 20)              \
  X(kFlattenCoordinates, flatten_coordinates, FlattenTiling, kInt32Only, false, 10)

// The kernels that a device build leaves out, with one bit for each kernel's number.
#ifndef ASCEND_SCATTER_ABSENT_KERNELS
#define ASCEND_SCATTER_ABSENT_KERNELS 0
#endif
#define ASCEND_SCATTER_BUILDS(number) (((ASCEND_SCATTER_ABSENT_KERNELS >> (number)) & 1) == 0)

// A strategy is one way to serve a call, with one or more launches. Columns: name, its `Strategy`
// in op_host/core/strategies/, whether it can find the positions of a maximum or minimum, whether
// it can read tuples of coordinates itself, and whether it can gather its updates.
#define ASCEND_SCATTER_STRATEGIES(X)                         \
  X("sorted", kSortedStrategy, true, false, false)           \
  X("merged", kMergedStrategy, true, false, false)           \
  X("rows", kRowsStrategy, true, true, true)                 \
  X("merged_rows", kMergedRowsStrategy, true, false, true)   \
  X("scalar", kScalarStrategy, false, false, false)          \
  X("select", kSelectStrategy, false, false, false)          \
  X("direct", kDirectStrategy, false, false, false)          \
  X("narrow_rows", kNarrowRowsStrategy, false, false, false) \
  X("segments", kSegmentsStrategy, true, false, true)

namespace ascend_scatter {

#define ASCEND_SCATTER_ENUMERATOR(id, ...) id,
enum class DType : uint8_t { ASCEND_SCATTER_DTYPES(ASCEND_SCATTER_ENUMERATOR) };
enum class Reduction : uint8_t { ASCEND_SCATTER_REDUCTIONS(ASCEND_SCATTER_ENUMERATOR) };
enum class Kernel : uint8_t { ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_ENUMERATOR) };
#undef ASCEND_SCATTER_ENUMERATOR

enum class Identity : uint8_t { kNone, kZero, kOne, kLowest, kHighest };
enum class Reordering : uint8_t { kSameResult, kRoundsFloats, kWrong };

// Sets of types, with one bit per DType. bool is in none of them, since it runs as uint8.
template <DType... kMembers>
constexpr uint32_t kTypeSet = ((1U << static_cast<uint32_t>(kMembers)) | ...);

#define ASCEND_SCATTER_MEMBER(id, name, T, bytes, is_float) | kTypeSet<DType::id>
constexpr uint32_t kAllTypes =
    (0 ASCEND_SCATTER_DTYPES(ASCEND_SCATTER_MEMBER)) & ~kTypeSet<DType::kBool>;
#undef ASCEND_SCATTER_MEMBER
constexpr uint32_t kWordTypes = kAllTypes & ~kTypeSet<DType::kInt64>;
constexpr uint32_t kSignedIntegers =
    kTypeSet<DType::kInt8, DType::kInt16, DType::kInt32, DType::kInt64>;
constexpr uint32_t kInt16AndInt32 = kTypeSet<DType::kInt16, DType::kInt32>;
constexpr uint32_t kValueTypes = kTypeSet<DType::kInt32, DType::kInt64>;
constexpr uint32_t kFloatsAndInt32 =
    kTypeSet<DType::kFloat16, DType::kFloat32, DType::kBFloat16, DType::kInt32>;
constexpr uint32_t kInt32Only = kTypeSet<DType::kInt32>;

}  // namespace ascend_scatter
