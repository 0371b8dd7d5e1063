// The rules on types, devices, shapes and options, for every way of launching.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "op_host/core/call/call.h"
#include "op_host/core/registry.h"

namespace ascend_scatter {

enum class Raises : uint8_t { kAlways, kNever, kWhereCheap };

// One value of `bad_indices`. Python reads this table too.
struct BadIndexPolicy {
  std::string_view name;
  Raises raises;
  bool wraps;
  bool ascending = false;

  constexpr bool stops() const { return raises != Raises::kNever; }
  // `asked` is whether the environment has the setting below.
  constexpr bool RaisesOnHost(bool on_cpu, bool asked) const {
    return raises == Raises::kAlways || (stops() && (on_cpu || asked));
  }
};

inline constexpr const char* kCheckIndicesVariable = "ASCEND_SCATTER_CHECK_INDICES";
inline constexpr std::string_view kCheckIndicesValue = "1";

// The last four are private. In index_put a negative index always wraps. The indices that are made
// for segments always ascend. Those of segment_coo must, and one that does not is bad.
inline constexpr std::array kBadIndexPolicies = {
    BadIndexPolicy{"auto", Raises::kWhereCheap, false},
    BadIndexPolicy{"raise", Raises::kAlways, false},
    BadIndexPolicy{"skip", Raises::kNever, false},
    BadIndexPolicy{"wrap", Raises::kWhereCheap, true},
    BadIndexPolicy{"_wrap_or_raise", Raises::kAlways, true},
    BadIndexPolicy{"_wrap_or_skip", Raises::kNever, true},
    BadIndexPolicy{"_skip_ascending", Raises::kNever, false, true},
    BadIndexPolicy{"_auto_ascending", Raises::kWhereCheap, false, true}};
inline constexpr std::array kPublicPolicies = {kBadIndexPolicies[0], kBadIndexPolicies[1],
                                               kBadIndexPolicies[2], kBadIndexPolicies[3]};

// One of a call's index tensors, and what is done about its bad entries.
struct IndexRules {
  uint32_t bytes = 0;
  int64_t length = 0;  // Of their axis. It is kUnknownExtent while tracing with a symbolic one.
  bool wraps = false;
  bool ascending = false;       // The caller promises that the indices of each lane ascend.
  bool raises_on_host = false;  // The host looks for a bad one before any launch.
  bool traps = false;           // The kernel stops at a bad one.
};

struct CheckedCall {
  DTypeInfo dtype;  // A raw type has its own name, and the rest of an integer type.
  Reduction reduction;
  size_t axis;
  uint64_t scalar_bits;
  std::optional<uint64_t> alpha_bits;  // A float32 for floating-point data, else the data's type.
  IndexRules indices;
  IndexRules sources;  // If the call gathers.
};

// Throws ArgumentError. Needs no strides or addresses.
CheckedCall Check(const Call& call);

// The same for a call whose `indices` holds coordinate tuples, before they are flattened.
CheckedCall CheckCoordinates(const Call& call);

// Only private operators take the other values of `bad_indices`.
void RequirePublicPolicy(std::string_view bad_indices);

// Every index of an empty axis is bad, and no kernel is launched that could find one.
void RefuseIndicesOfEmptyAxis(const Call& call, const CheckedCall& checked);

// Gives each operand of unknown rank the rank that Check would require of it, with unknown extents.
Call AssumeRanks(Call call);

// The operator works in place, so its output is its first input, unknown extents included.
inline const TensorInfo& InferOutput(const Call& call) { return call.input; }

std::string FormatShape(const Extents& shape);

}  // namespace ascend_scatter
